from netsim.sweep.plan import Plan


def test_a_sweep_notices_that_a_table_on_a_server_has_changed(postgres, tmp_path):
    postgres.execute("create table swept as select 1 as id, 2.5 as x")
    site = f"{{name: a, table: swept, database: '{postgres.url(postgres.password)}'}}"
    path = tmp_path / "s.yaml"
    path.write_text(f"sites: [{site}]\nprotocol: ddbc\nsweep: {{repetitions: 2}}")
    before, again = Plan(path).manifest, Plan(path).manifest
    postgres.execute("update swept set x = 3")
    after = Plan(path).manifest
    assert before.slot(1).key == again.slot(1).key != after.slot(1).key
    assert before.differences(after) == ["the table of site a has changed"]
    assert postgres.password not in repr(after)
