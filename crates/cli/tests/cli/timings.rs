//! `--timings`

use crate::project::Project;

#[test]
fn the_split_counts_each_mutant_once_and_is_stored_only_on_request() {
    let project = Project::new();
    let printed = project.run("mutate --timings --json", 1);
    printed.warns("Where the time went").warns("Survivors");
    let facts = &printed.json()["incisor"];
    let stages = facts["timings"]["stages"].as_array().unwrap();
    let counts: Vec<_> =
        stages.iter().map(|it| (it["stage"].as_str().unwrap(), it["mutants"].as_u64())).collect();
    let phases = ["treeCheck", "copy", "baseline", "controls"].map(|name| (name, None));
    assert_eq!(counts, [&phases[..], &[("killed", Some(1)), ("survivors", Some(1))]].concat());
    let total: u64 = stages.iter().map(|it| it["ms"].as_u64().unwrap()).sum();
    assert!((1..=facts["durationMs"].as_u64().unwrap()).contains(&total));
    assert!(project.run("mutate --json", 1).json()["incisor"].get("timings").is_none());
}
