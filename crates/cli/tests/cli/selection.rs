//! `--id` and `--survivors`

use crate::floors::FLOORS;
use crate::project::{Project, each};

fn ids(project: &Project, arguments: &str) -> Vec<String> {
    let listing = project.run(&format!("mutate --dry-run --json {arguments}"), 0).json();
    each(&listing, "id").into_iter().map(String::from).collect()
}

#[test]
fn an_id_is_any_unique_start() {
    let project = Project::shell();
    project.write("src/many.js", "f(true);\n".repeat(17));
    let all = ids(&project, "");
    let starts = format!("--id {} {}", all[0][..8].to_uppercase(), all[5]);
    assert_eq!(ids(&project, &starts), [&*all[0], &all[5]]);
    let shared = all
        .iter()
        .map(|it| &it[..1])
        .find(|&start| all.iter().filter(|it| it.starts_with(start)).count() > 1);
    project.run(&format!("mutate --id {}", shared.unwrap()), 2).warns("Give more of the id");
    project.run(&format!("mutate --id {} nothing", all[0]), 2).warns("--id nothing: no mutant");

    project.store(|_| {});
    assert_eq!(ids(&project, &starts), [&*all[0], &all[5]]);
    project.write("src/flags.js", "");
    project.run(&format!("mutate {starts}"), 2).warns("src/flags.js no longer has");
}

#[test]
fn picked_mutants_bring_the_whole_up_to_date_and_never_stand_for_it() {
    let project = Project::shell();
    project.write(FLOORS, r#"{"version": 1, "default": 10, "floors": {}}"#);
    let [killed, survivor] = &ids(&project, "")[..] else { panic!("there are two mutants") };
    project.run("mutate --survivors", 2).warns("no verdicts of an earlier run");
    project.run(&format!("mutate --id {killed}"), 0);
    for gate in ["floors", "check --require-mutation"] {
        project.run(gate, 3).says("covers only the mutants that were named");
    }
    project.run(&format!("mutate --id {survivor}"), 1);
    project.run("score", 0).says("50.0% of 2");

    // The new test outdates both verdicts, and the survivor is not forgotten over that.
    project.write("incisor.toml", "[mutate]\ncommand = \"! grep -q false src/flags.js\"\n");
    project.run(&format!("mutate --id {killed}"), 0);
    project.run("score", 3);
    assert_eq!(each(&project.run("mutate --survivors --json", 0).json(), "id"), [survivor]);
    project.run("score", 0).says("100.0% of 2");

    project.run("mutate --survivors", 0).says("no mutant went unnoticed last time");
    project.run("check --require-mutation", 0);
    project.write("src/new.js", "exports.a = true;");
    project.run("mutate --survivors", 3).warns("src/new.js is new");
}
