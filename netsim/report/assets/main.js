const run = await loadRun();
new Timeline(run, new Network(run));
new ActorPanel(run);
new Sequence(run);
showRoles(run);
showBusiest(run);
for (const chart of document.querySelectorAll("img.chart")) {
  const source = () => decoded(chart.src.split(",")[1]);
  chart.previousElementSibling.append(saveButtons(`${run.name} ${chart.alt}`, source));
}
document.body.dataset.ready = "true";
