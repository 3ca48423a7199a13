//! Files in other encodings give the same result, and a mutant changes only its own bytes.

use incisor_model::Encoding;

use crate::project::{CONFIG, Project, each};

#[test]
fn latin_1_source_is_mutated_in_its_own_encoding() {
    let project = Project::new();
    project
        .write("src/flags.js", b"// caf\xe9\nexports.checked = true;\nexports.unchecked = true;\n");
    let kept = "require('assert').ok(require('fs').readFileSync('src/flags.js').includes(0xe9));";
    project.write("test.js", project.read("test.js") + kept);
    let report = project.run("mutate --json", 1).json();
    assert_eq!(each(&report, "status"), ["Killed", "Survived"]);
    assert!(report["files"]["src/flags.js"]["source"].as_str().unwrap().starts_with("// café"));
    let shown = project.run(&format!("show {}", each(&report, "id")[1]), 0);
    assert!(!shown.stderr.contains("has changed"), "{shown:?}");

    let patch = project.command(&format!("show --patch {}", each(&report, "id")[1])).output();
    project.write("edit.patch", patch.unwrap().stdout);
    project.git("apply edit.patch");
    assert!(std::fs::read(project.path("src/flags.js")).unwrap().ends_with(b"= false;\n"));
}

#[test]
fn source_and_config_in_utf_16_with_crlf_give_the_same_mutants() {
    let project = Project::new();
    project.write("incisor.toml", format!("{CONFIG}exclude = [\"src/other.js\"]\n"));
    project.write("src/other.js", "a = true;");
    let expected = project.run("mutate --dry-run --json", 0).json();
    for (name, encoding) in
        [("incisor.toml", Encoding::Utf16Le), ("src/flags.js", Encoding::Utf16Be)]
    {
        let text = format!("\u{feff}{}", project.read(name).replace('\n', "\r\n"));
        project.write(name, encoding.encode(&text));
    }
    assert_eq!(
        each(&project.run("mutate --dry-run --json", 0).json(), "id"),
        each(&expected, "id")
    );
}
