//! A damaged file ends in a result or an error, never in a panic.

use crate::mangle::{mangled, rounds};
use crate::project::Project;

/// Damages each file in turn. The commands must take all of them as they are.
fn fuzz(project: &Project, files: &[(&str, &str)], commands: &[&str], usual_rounds: u64) {
    files.iter().for_each(|(name, text)| project.write(name, text));
    let run = |command: &str| {
        let output = project.command(command).output().unwrap();
        (output.status.code(), String::from_utf8_lossy(&output.stderr).into_owned())
    };
    for command in commands {
        assert!(matches!(run(command), (Some(0 | 1 | 3), _)), "{command}: {:?}", run(command));
    }
    let mut failed = Vec::new();
    for (name, text) in files {
        for seed in rounds(usual_rounds) {
            let bytes = mangled(text, seed);
            project.write(name, &bytes);
            let command = commands[seed as usize % commands.len()];
            let (code, errors) = run(command);
            if !matches!(code, Some(0..=3)) || errors.contains("panicked") {
                failed.push(format!("{command}: {errors}{name}: {}", bytes.escape_ascii()));
            }
        }
        project.write(name, text);
    }
    assert!(failed.is_empty(), "{}", failed.join("\n\n"));
}

#[test]
fn our_own_results() {
    let project = Project::new();
    project.run("mutate", 1);
    project.run("accept --all --reason known", 0);
    project.run("score", 0);
    let read = |name| (name, project.read(name));
    let report = read(".incisor/report.json");
    let id = crate::project::each(&serde_json::from_str(&report.1).unwrap(), "id")[1].to_owned();
    let formats = ["html", "markdown", "sarif", "junit", "github", "badge"];
    let mut commands =
        formats.map(|it| format!("report --format {it} --out .incisor/out.{it}")).to_vec();
    commands.extend([format!("show {id}"), "score --out .incisor/score.json".into()]);
    fuzz(&project, &[(report.0, &report.1)], &Vec::from_iter(commands.iter().map(|it| &**it)), 80);

    let (accepted, score) = (read("mutation-accepted.json"), read("mutation-score.json"));
    let floors = r#"{"version": 1, "default": 5, "floors": {"src/": 10.5, "src/flags.js": 0}}"#;
    let files = [(accepted.0, &*accepted.1), (score.0, &score.1), ("mutation-floors.json", floors)];
    fuzz(&project, &files, &["mutate --dry-run", "score --show src", "floors"], 21);
}

#[test]
fn the_journal() {
    let project = Project::new();
    project.write(
        "incisor.toml",
        "[mutate]\ncommand = \"grep -q '\\\\.checked = true' src/flags.js\"\n",
    );
    project.run("mutate", 1);
    let name = ".incisor/journal.jsonl";
    fuzz(&project, &[(name, &project.read(name))], &["mutate"], 20);
}

#[test]
fn other_tools_reports() {
    let pit = r#"<?xml version="1.0"?><mutations><!-- a --><mutation detected='true' status='KILLED'>
        <sourceFile>A.java</sourceFile><mutatedClass>a.b.A</mutatedClass></mutation></mutations>"#;
    let stryker = r#"{"schemaVersion": "1", "projectRoot": "C:\\a", "thresholds": {"break": 5}, "files":
        {"C:\\a\\b.js": {"language": "js", "source": "a > b\n", "mutants": [{"id": "1", "mutatorName": "M",
        "replacement": "a", "status": "Survived", "coveredBy": ["0"],
        "location": {"start": {"line": 1, "column": 1}, "end": {"line": 1, "column": 6}}}]}}}"#;
    let cargo = r#"{"outcomes": [{"scenario": "Baseline", "summary": "Success"},
        {"scenario": {"Mutant": {"file": "src/a.rs"}}, "summary": "CaughtMutant"}]}"#;
    let project = Project::new();
    for text in [pit, cargo] {
        fuzz(&project, &[("theirs", text)], &["score theirs"], 20);
    }
    fuzz(&project, &[("theirs", stryker)], &["score theirs", "report theirs --out out.html"], 30);
}

#[test]
fn the_config() {
    let config = "[mutate]\ninclude = [\"src/**/*.{js,ts}\"]\nbreak = 80\ntimeout = 1.5\njobs = 2\n\
        timeout-factor = 3\nmemory-limit = 100\n[[mutant]]\nid = \"a\"\nfile = \"src/flags.js\"\n\
        find = \".checked = true\"\nreplace = \"é\"\ntests = [\"test.js\"]\n[scan]\nfail-on = \"high\"\n";
    fuzz(&Project::new(), &[("incisor.toml", config)], &["mutate --dry-run"], 60);
}

#[test]
fn other_tools_configs() {
    let files = [
        (
            "stryker.conf.mjs",
            "const a = { timeoutMS: 5000 };\nexport default { ...a, mutate: ['src/**', '!b'], thresholds: { break: 50 } };",
        ),
        (
            "setup.cfg",
            "[mutmut]\npaths_to_mutate = src/,\n  lib/\nrunner = python -m pytest -x\ntest_time_base = 2\n",
        ),
        (
            ".cargo/mutants.toml",
            "exclude_globs = [\"src/a.rs\"]\nfeatures = [\"a\"]\ntimeout_multiplier = 2\n",
        ),
    ];
    for file in files {
        let project = Project::new();
        std::fs::remove_file(project.path("incisor.toml")).unwrap();
        fuzz(&project, &[file], &["init --dry-run"], 20);
    }
}

#[test]
fn features_and_their_values() {
    let project = Project::new();
    project
        .store(|report| report["files"]["src/flags.js"]["mutants"][0]["status"] = "Killed".into());
    let files = [
        (
            "features",
            r#"{"requirements": {"PAY-1": {"impl": ["src/"]}, "TAX-1": {"impl": ["b.js"]}}}"#,
        ),
        ("values", "Plan\n\nFeature;Title;Value\nPAY;\"Pay; now\";1.234,5 €\nTAX;Tax;0\n"),
    ];
    let command = "report --features features --values values --format svg --out out.svg";
    fuzz(&project, &files, &[command], 25);
}

#[test]
fn lockfiles_and_advisories() {
    let advisory = r#"{"id": "A-1", "severity": [{"type": "CVSS_V3", "score": "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"}],
        "affected": [{"package": {"ecosystem": "npm", "name": "a"},
        "ranges": [{"type": "SEMVER", "events": [{"introduced": "0"}, {"fixed": "1.2.4"}]}]}]}"#;
    let files = [
        (".osv/a.json", advisory),
        (
            "package-lock.json",
            r#"{"lockfileVersion": 3, "packages": {"node_modules/a": {"version": "1.2.3"}}}"#,
        ),
        ("yarn.lock", "# yarn lockfile v1\n\n\"a@^1.0.0\", \"b@npm:a@1\":\n  version \"1.2.3\"\n"),
        (
            "pnpm-lock.yaml",
            "lockfileVersion: '9.0'\npackages:\n  '@s/a@1.2.3(b@2.0.0)':\n    resolution: {integrity: x}\n",
        ),
        (
            "requirements.txt",
            "a[b]==1.2.3 ; python_version < '4' \\\n  --hash=sha256:00\n# c\nb>=1\n",
        ),
        (
            "Cargo.lock",
            "version = 4\n[[package]]\nname = \"a\"\nversion = \"1.2.3\"\nsource = \"registry+x\"\n",
        ),
    ];
    fuzz(&Project::new(), &files, &["scan --detector dependencies"], 6);
}
