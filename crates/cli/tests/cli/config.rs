//! `incisor.toml`

use crate::project::{Project, each};

#[test]
fn a_mistake_is_named_with_its_place_and_a_remedy() {
    let project = Project::new();
    for (line, place, remedy) in [
        ("exclud = []", "2:1: unknown key `exclud` in [mutate]", "Did you mean `exclude`?"),
        ("timeout_factor = 2", "2:1", "Did you mean `timeout-factor`?"),
        ("[mutat]", "2:2", "Did you mean `mutate`?"),
        ("runner = 'vitset'", "2:10", "Did you mean `vitest`?"),
        ("exclude-operators = ['Regex', 'Strings']", "2:31", "Did you mean `StringLiteral`?"),
        ("break = 101", "2:9", "from 0 to 100"),
        ("break = nan", "2:9", "from 0 to 100"),
        ("break = '60'", "2:9", "break = 60"),
        ("jobs = 0", "2:8", "from 1 to"),
        ("timeout = -1", "2:11", "seconds"),
        ("include = ['src/{a']", "2:12", "src/**/*.ts"),
        ("include = ['!src']", "2:12", "`exclude`"),
        ("runner = 'command'", "2:10", "command = "),
        ("runner = 'vitest'\ncommand = 'x'", "3:11", "Remove `command`"),
        ("command = make test", "2:11", "quotes"),
    ] {
        project.write("incisor.toml", format!("[mutate]\n{line}\n"));
        project.run("mutate --dry-run", 2).warns(&format!("incisor.toml:{place}")).warns(remedy);
    }
}

#[test]
fn every_key_is_read_from_a_file_saved_on_windows() {
    let project = Project::new();
    project.write("src/gen/made.js", "exports.made = true;");
    project.write("src/log.js", "console.debug('hello');");
    project.write("tool.js", "exports.tool = true;");
    let config = r"[mutate]
        include = 'src\**'
        exclude = ['src\gen\**']
        exclude-operators = ['booleanliteral']
        mutate-logging = true
        ignore-calls = ['metrics::*', 'info!', 't()']
        runner = 'Vitest'
        build = 'npm run build'
        break = 62.5
        jobs = 2
        timeout = 0.5
        timeout-factor = 2
        baseline-timeout = 60
        memory-limit = 512
        copy-exclude = ['data/**']";
    project.write("incisor.toml", format!("\u{feff}{}", config.replace('\n', "\r\n")));
    let report = project.run("mutate --dry-run --json", 0).json();
    let files: Vec<_> = report["files"].as_object().unwrap().keys().collect();
    assert_eq!(files, ["src/flags.js", "src/log.js"]);
    assert_eq!(each(&report, "status")[..3], ["Ignored", "Ignored", "Pending"]);
    assert_eq!(report["incisor"]["breakThreshold"], 62.5);
}
