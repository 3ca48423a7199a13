//! `incisor init`

use std::process::Command;

use crate::project::{Printed, Project};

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

#[test]
fn the_workflow_takes_its_versions_from_the_project() {
    for (files, expected) in [
        (
            &[
                ("web/package-lock.json", ""),
                ("web/package.json", r#"{"packageManager": "npm@10.1.0+sha1.0"}"#),
                (".nvmrc", "22"),
            ][..],
            &[r#"node-version-file: ".nvmrc""#, "'npm@10.1.0' && npm ci"][..],
        ),
        (
            &[
                ("package.json", r#"{"engines": {"node": ">=20"}, "packageManager": "bun@1';x"}"#),
                ("bun.lock", ""),
            ],
            &[r#"node-version-file: "package.json""#, "'bun@latest'"],
        ),
        (
            &[
                (
                    "pyproject.toml",
                    "project.requires-python = '>=3.11'\ntool.uv.required-version = '>= 0.5'",
                ),
                ("uv.lock", ""),
            ],
            &[r#"python-version-file: "pyproject.toml""#, "'uv>=0.5'"],
        ),
        (
            &[("Cargo.toml", ""), ("rust-toolchain.toml", "")],
            &["rustup toolchain install && cargo fetch"],
        ),
    ] {
        let project = with("README.md", "");
        files.iter().for_each(|(name, text)| project.write(name, text));
        project.run("init", 0);
        let workflow = project.read(".github/workflows/incisor.yml");
        assert!(expected.iter().all(|it| workflow.contains(it)), "{expected:?} in:\n{workflow}");
    }
}

#[test]
fn the_workflow_audits_the_dependencies_with_no_set_up() {
    let project = with("requirements.txt", "leaky==1");
    project.run("init", 0);
    let workflow = project.read(".github/workflows/incisor.yml");
    let step = workflow.split("      - name: ").find(|step| step.starts_with("Audit")).unwrap();
    // What follows the download, with advisories that stand in for it.
    let (_, script) = step.split_once("done\n").unwrap();
    let temporary = Project::new();
    let affected = r#"{"package": {"ecosystem": "PyPI", "name": "leaky"}, "versions": ["1"]}"#;
    temporary.write("osv/PyPI/A-1.json", format!(r#"{{"id": "A-1", "affected": [{affected}]}}"#));
    let audit = |base: &str, code| {
        let mut bash = Command::new("bash");
        let incisor = format!("incisor() {{ '{}' \"$@\"; }}", env!("CARGO_BIN_EXE_incisor"));
        bash.args(["-eo", "pipefail", "-c", &format!("{incisor}\n{script}")]);
        bash.current_dir(project.path("")).env("RUNNER_TEMP", temporary.path(""));
        Printed::by(bash.env("GITHUB_BASE_REF", base), code)
    };
    project.write("docs/requirements.txt", "leaky==1");
    audit("", 1).says("leaky 1 is affected by A-1").says("docs/requirements.txt");
    project.commit("origin/main");
    audit("main", 0).says("has changed");
    project.write("requirements.txt", "leaky=1");
    audit("main", 3).says("a pin is written");
    project.write("requirements.txt", "leaky");
    audit("", 0).says("::warning::No dependency was audited");
}
