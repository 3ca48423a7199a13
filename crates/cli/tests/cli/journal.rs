//! Reuse and resume.

use crate::project::Project;

/// Runs `mutate`, and returns how many verdicts were reused.
fn reused(project: &Project, arguments: &str) -> usize {
    let report = project.run(&format!("mutate --json {arguments}"), 1).json();
    let mutants = report["files"]["src/flags.js"]["mutants"].as_array().unwrap();
    mutants.iter().filter(|mutant| mutant["evidence"]["reused"] == true).count()
}

#[test]
fn an_unchanged_rerun_reuses_every_verdict_unless_it_is_told_not_to() {
    let project = Project::new();
    assert_eq!(reused(&project, "--report first.json"), 0);
    assert_eq!(reused(&project, "--jobs 1 --break 90"), 2);
    assert_eq!(reused(&project, "--fresh"), 0);
    project.write("package-lock.json", "{}");
    assert_eq!(reused(&project, ""), 0);
    project.write("node_modules/a/index.js", "");
    assert_eq!(reused(&project, ""), 0);
}

#[test]
fn a_change_to_the_environment_is_a_change() {
    let project = Project::new();
    assert_eq!((reused(&project, ""), reused(&project, "")), (0, 2));
    let output = project.command("mutate").env("FEATURE", "on").output().unwrap();
    assert!(!String::from_utf8_lossy(&output.stderr).contains("Reused"), "{output:?}");
}

#[test]
fn a_run_that_was_cut_off_in_mid_line_goes_on_and_a_damaged_journal_is_set_aside() {
    let project = Project::new();
    reused(&project, "--jobs 1");
    let whole = project.read(".incisor/journal.jsonl");
    project.write(".incisor/journal.jsonl", &whole[..whole.len() - 20]);
    assert_eq!(reused(&project, ""), 1);

    let forged = project.read(".incisor/journal.jsonl").replace("Survived", "Killed");
    project.write(".incisor/journal.jsonl", &forged);
    let output = project.command("mutate").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("is damaged at line"), "{output:?}");
    assert_eq!(project.read(".incisor/journal.jsonl.corrupt"), forged);
}

#[test]
fn verdicts_outlive_a_new_clone_and_install_elsewhere_but_not_a_patched_dependency() {
    let (first, second) = (Project::shell(), Project::shell());
    for project in [&first, &second] {
        project.write(".gitignore", "node_modules\n");
        project.commit("all");
        let place = project.path("").canonicalize().unwrap().display().to_string();
        project.write("node_modules/.bin/tool", format!("exec {place}/node_modules/a/index.js"));
        project.write(
            "node_modules/.modules.yaml",
            format!("prunedAt: {:?}", std::time::Instant::now()),
        );
        project.write("node_modules/a/index.js", "one");
    }
    assert_eq!(reused(&first, ""), 0);
    second.write(".incisor/journal.jsonl", first.read(".incisor/journal.jsonl"));
    assert_eq!(reused(&second, ""), 2);

    let patched = second.path("node_modules/a/index.js");
    let time = patched.metadata().unwrap().modified().unwrap();
    second.write("node_modules/a/index.js", "two");
    std::fs::File::open(patched).unwrap().set_modified(time).unwrap();
    assert_eq!(reused(&second, ""), 0);
}
