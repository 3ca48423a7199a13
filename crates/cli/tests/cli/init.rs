//! `incisor init`

use crate::project::Project;

fn with(name: &str, text: &str) -> Project {
    let project = Project::new();
    std::fs::remove_file(project.path("incisor.toml")).unwrap();
    project.write(name, text);
    project
}

#[test]
fn init_takes_over_each_tool_and_lists_the_rest() {
    let script =
        "const c = { mutate: ['src/**', '!src/a\"b.js'], timeoutMS: f() }; export default c";
    let ini = "\u{feff}[mutmut]\r\npaths_to_mutate=\r\n  src/\r\n  lib\r\nbackup=False\r\n";
    for (name, text, taken, left) in [
        ("stryker.conf.mjs", script, "src/a\"b.js", "timeoutMS"),
        ("stryker.conf.json", r#"{"timeoutMS":2500,"concurrency":0}"#, "2.5", "concurrency"),
        ("setup.cfg", ini, r#"include = ["./src", "./lib"]"#, "backup"),
        (
            ".cargo/mutants.toml",
            "exclude_globs=['a.rs']\nexclude_re=['x']",
            r#"exclude = ["a.rs"]"#,
            "exclude_re",
        ),
    ] {
        let project = with(name, text);
        project.run("init", 0).says(&format!("Not taken over: {name}: {left}"));
        assert!(project.read("incisor.toml").contains(taken), "{name}");
        project.run("mutate --dry-run", 0);
    }
}

#[test]
fn init_overwrites_nothing_even_through_a_dangling_link() {
    let project = with("mutation-floors.json", "mine");
    project.write("pnpm-lock.yaml", "");
    std::os::unix::fs::symlink("absent", project.path("incisor.toml")).unwrap();
    assert_eq!(project.run("init --json", 0).json()["files"][0]["action"], "kept");
    assert!(!project.path("absent").exists());
    assert_eq!(project.read("mutation-floors.json"), "mine");
    assert!(project.read(".github/workflows/incisor.yml").contains("pnpm install"));
}
