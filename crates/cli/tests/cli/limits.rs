//! Past each stated limit comes a refusal that names the file, and never a stack overflow.

use std::fs::File;

use crate::project::Project;

const DEEP: usize = 200_000;

#[test]
fn files_that_are_too_large_are_refused_unread() {
    let project = Project::new();
    let sparse = |name, size| File::create(project.path(name)).unwrap().set_len(size).unwrap();
    sparse("src/huge.py", (16 << 20) + 1);
    project.run("mutate --dry-run", 3).says("src/huge.py  is larger than 16 MiB");
    sparse("huge.json", (1 << 30) + 1);
    project.run("score huge.json", 2).warns("huge.json").warns("larger than 1 GiB");
}

#[test]
fn source_that_nests_without_end_is_not_measured() {
    for (name, step) in [("a.ts", "("), ("a.py", "["), ("a.py", "-"), ("a.rs", "{"), ("a.rs", "&")]
    {
        let project = Project::new();
        let name = format!("src/{name}");
        project.write(&name, format!("{}a\n", format!("{step}\n").repeat(DEEP)));
        project.run("mutate --dry-run", 3).says(&name).says("nested too deeply");
    }
}

#[test]
fn data_that_nests_without_end_is_bad_input() {
    let nested = |start: &str, step: &str| format!("{start}{}", step.repeat(DEEP));
    for (name, text, command, code) in [
        ("r.json", nested(r#"{"files": {"a": {"mutants": "#, "["), "score r.json", 2),
        ("r.json", nested(r#"{"files": {}, "thresholds": "#, "["), "report r.json --out o", 2),
        ("r.xml", nested("<mutations>", "<a b='/>'>"), "score r.xml", 2),
        ("incisor.toml", nested("a = ", "["), "mutate --dry-run", 2),
        ("stryker.conf.js", nested("module.exports = ", "["), "init --dry-run", 2),
        ("pnpm-lock.yaml", nested("a:\n", "- "), "scan", 3),
        ("package-lock.json", nested("", "["), "scan", 3),
        ("src/deep.js", nested("a = ", "[\n"), "scan", 3),
        ("detectors/a.yml", nested("a:\n", "- "), "scan", 2),
    ] {
        let project = Project::new();
        std::fs::remove_file(project.path("incisor.toml")).unwrap();
        project.write(
            ".osv/a.json",
            r#"{"id": "A", "affected": [{"package": {"ecosystem": "npm", "name": "a"}}]}"#,
        );
        project.write(name, text);
        let printed = project.run(command, code);
        assert!(printed.stdout.contains(name) || printed.stderr.contains(name), "{printed:?}");
    }
}
