for (const chart of document.querySelectorAll("img.chart")) {
  const source = () => decoded(chart.src.split(",")[1]);
  chart.previousElementSibling.append(saveButtons(chart.alt, source));
}
