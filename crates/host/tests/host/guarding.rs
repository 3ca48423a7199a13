//! The check that the owner's tree did not change.

use incisor_host::Tree;

use crate::fixture::Project;

const FILES: &str = r"put a.js b.js c.js run.sh .env node_modules/x/i.js
    printf '.env\nnode_modules\n*.log\n' > .gitignore";

#[test]
fn every_kind_of_change_is_named_with_and_without_git() {
    for set_up in ["", "commit"] {
        let project = Project::new(&format!("{FILES}\n{set_up}"));
        let before = project.tree().snapshot().unwrap();
        project.sh("cp -p a.js ../time; echo A.js > a.js; touch -r ../time a.js; rm b.js; put d.js
            chmod +x run.sh; echo more >> .env; echo more >> node_modules/x/i.js");
        let after = project.tree().snapshot().unwrap();
        let expected = [".env", "a.js", "b.js", "d.js", "node_modules/x/i.js", "run.sh"];
        assert_eq!(after.changes_since(&before), expected);
        assert_ne!(after.state().digest, before.state().digest);
        assert_eq!(after.state().git_status.is_some(), set_up == "commit");
    }
}

#[test]
fn caches_logs_excluded_paths_and_mere_touches_are_no_change() {
    let project = Project::new(&format!("{FILES}; echo data >> .gitignore; commit"));
    let tree = Tree::containing(&project.root, &["./data/".into()]).unwrap();
    let before = tree.snapshot().unwrap();
    incisor_host::output_dir(&project.root).unwrap();
    project.sh("put .incisor/report.json node_modules/.vite/x debug.log data/db; touch -t 200101010000 a.js");
    let index = project.sh("cksum .git/index");
    let after = tree.snapshot().unwrap();
    assert_eq!(after.changes_since(&before), [""; 0]);
    assert_eq!(after.state(), before.state());
    assert_eq!(project.sh("cksum .git/index"), index);
}

#[test]
fn staging_a_file_is_a_change() {
    let project = Project::new("put a.js; commit; echo edit >> a.js");
    let before = project.tree().snapshot().unwrap();
    assert_eq!(before.state().git_status.unwrap(), [" M a.js"]);
    project.sh("git add a.js");
    assert_eq!(project.tree().snapshot().unwrap().changes_since(&before), ["a.js"]);
}
