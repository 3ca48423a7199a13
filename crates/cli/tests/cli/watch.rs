//! `incisor mutate --watch`

use crate::project::Project;
use crate::watching::Watching;

const WAITING: &str = "Waiting for a save";

/// In one step, so that no round can see half a file.
fn save(project: &Project, path: &str, text: &str) {
    project.write("saving.tmp", text);
    std::fs::rename(project.path("saving.tmp"), project.path(path)).unwrap();
}

#[test]
fn each_save_is_judged_also_after_an_error_or_during_a_round() {
    let project = Project::shell();
    project.write("test/all.sh", project.read("test.sh"));
    project.write("incisor.toml", "[mutate]\ncommand = \"sh test/all.sh\"\n");
    let (config, source) = (project.read("incisor.toml"), project.read("src/flags.js"));
    let mut watching = Watching::start(project.command("mutate --watch --jobs 1"));
    assert!(watching.until(WAITING).contains("no test noticed 1 mutant"));
    let after = |path, text: &str, expected: &[&str]| {
        save(&project, path, text);
        let printed = watching.until(WAITING);
        assert!(expected.iter().all(|it| printed.contains(it)), "{expected:?} in:\n{printed}");
    };

    after("src/flags.js", &format!("{source}("), &["src/flags.js: does not parse", "NOT MEASURED"]);
    let new = ["Survived  src/flags.js:3:", "src/flags.js: 2 of 2 still unnoticed"];
    after("src/flags.js", &format!("{source}exports.more = true;\n"), &new);
    after("incisor.toml", "[mutate", &["error:"]);
    after("incisor.toml", &config, &["no test noticed 2 mutants"]);
    after("test/all.sh", "echo it is red; exit 1", &["NOT MEASURED", "it is red"]);

    save(&project, "test/all.sh", "sleep 600");
    watching.until("Running the tests as they are");
    after("test/all.sh", "! grep -q false src/flags.js", &["Killed  src/flags.js:2:", "PASSED"]);
    assert_eq!(watching.interrupt(), Some(0));
    project.run("score", 0).says("100.0% of 3");
}
