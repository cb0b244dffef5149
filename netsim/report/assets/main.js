const run = await loadRun();
new Timeline(run, new Network(run));
new ActorPanel(run);
new Sequence(run);
showRoles(run);
showBusiest(run);
document.body.dataset.ready = "true";
