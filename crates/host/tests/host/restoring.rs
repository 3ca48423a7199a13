//! Returning a copy to its settled state after a trial.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::MetadataExt;

use incisor_host::Workspace;

use crate::fixture::{Project, read, run};

const FILES: &str = "put a b c d/e/f g/h node_modules/x/i.js node_modules/y/i.js; ln -s a link";
const DESCRIBE: &str = "find . -type f -exec cksum {} + | sort
    find . -exec ls -ld {} + | awk '{ print $1, $NF }' | sort";

fn restore(workspace: &mut Workspace, project: &Project) -> Vec<String> {
    let root = workspace.locate(&project.root);
    let fixed = workspace.restore().unwrap().mended;
    fixed.iter().map(|path| path.strip_prefix(&root).unwrap().display().to_string()).collect()
}

#[test]
fn every_kind_of_damage_is_undone_and_named_time_after_time() {
    let project = Project::new(&format!("{FILES}; put ../victim/h"));
    let (_scratch, mut workspace) = project.copy();
    let pristine = run(&workspace, DESCRIBE);
    let cases: &[(&str, &[&str])] = &[
        ("cat a d/e/f", &[]),
        ("echo x >> a; rm b; chmod 600 c; put new/deep/file", &["a", "b", "c", "new"]),
        (r#"cp -p a "$TMPDIR/a"; echo A > a; touch -r "$TMPDIR/a" a"#, &["a"]),
        ("rm -r d", &["d"]),
        ("echo x > d/e/f; chmod 500 d/e", &["d/e", "d/e/f"]),
        ("mv d moved; echo x > moved/e/f; mkdir d", &["d/e", "moved"]),
        ("rm -r g; ln -s ../victim g; rm link; mkdir link", &["g", "link"]),
        (
            "echo x > node_modules/x/i.js; rm -r node_modules/y",
            &["node_modules/x/i.js", "node_modules/y"],
        ),
        ("echo x > node_modules/y/i.js; rm node_modules/y/i.js", &["node_modules/y/i.js"]),
        (r#"rm -r "$PWD""#, &[""]),
    ];
    for (damage, expected) in cases.iter().chain(cases) {
        run(&workspace, damage);
        assert_eq!(restore(&mut workspace, &project), *expected, "{damage}");
        assert_eq!(run(&workspace, DESCRIBE), pristine, "{damage}");
    }
    assert_eq!(read(project.path("../victim/h")), "../victim/h\n");
}

#[test]
fn settled_work_and_caches_stay_and_folders_keep_their_inodes() {
    let project = Project::new(FILES);
    let (_scratch, mut workspace) = project.copy();
    let folder = workspace.locate(&project.path("d"));
    let inode = fs::metadata(&folder).unwrap().ino();
    workspace.write(&project.path("a"), b"instrumented\n").unwrap();
    run(&workspace, "put dist/out; rm b; echo generated > node_modules/x/i.js");
    workspace.settle().unwrap();
    assert_eq!(restore(&mut workspace, &project), [""; 0]);

    workspace.write(&project.path("a"), b"mutant\n").unwrap();
    run(
        &workspace,
        "put b d/__pycache__/c node_modules/.vite/c target/CACHEDIR.TAG; rm dist/out d/e/f node_modules/x/i.js",
    );
    let expected = ["a", "b", "d/e/f", "dist/out", "node_modules/x/i.js"];
    assert_eq!(restore(&mut workspace, &project), expected);
    let kept = "cat a dist/out node_modules/x/i.js; test -f d/__pycache__/c; test -d target";
    assert_eq!(run(&workspace, kept), "instrumented\ndist/out\ngenerated\n");
    assert_eq!(fs::metadata(folder).unwrap().ino(), inode);
}

#[test]
fn damage_to_a_shared_dependency_is_mended_for_and_reported_to_all() {
    let project = Project::new(FILES);
    let (scratch, mut culprit) = project.copy();
    let mut bystander = scratch.copy(0).unwrap();
    run(&culprit, "echo damage > node_modules/x/i.js");
    culprit.restore().unwrap();
    assert_eq!(run(&bystander, "cat node_modules/x/i.js"), "node_modules/x/i.js\n");
    assert_eq!(restore(&mut bystander, &project), ["node_modules/x/i.js"]);
    assert_eq!(restore(&mut bystander, &project), [""; 0]);
}

#[test]
fn no_two_versions_of_a_file_share_a_second() {
    let project = Project::new("put a; chmod 755 a");
    let (_scratch, mut workspace) = project.copy();
    let file = project.path("a");
    let look = |workspace: &Workspace| fs::metadata(workspace.locate(&file)).unwrap();
    let mut seconds = HashSet::from([look(&workspace).mtime()]);
    for _ in 0..3 {
        workspace.write(&file, b"b\n").unwrap();
        assert!(seconds.insert(look(&workspace).mtime()));
        assert_eq!(look(&workspace).mode() & 0o777, 0o755);
        workspace.restore().unwrap();
        assert!(seconds.insert(look(&workspace).mtime()));
    }
}

#[test]
fn damage_is_found_after_more_events_than_the_kernel_queues() {
    let project = Project::new(FILES);
    let (_scratch, mut workspace) = project.copy();
    let limit = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap_or_default();
    let mut files = ["b", "c"].map(|name| {
        fs::File::options().append(true).open(workspace.locate(&project.path(name))).unwrap()
    });
    // The files take turns, because the kernel merges equal events in a row.
    for turn in 0..limit.trim().parse().unwrap_or(0) + 2 {
        std::io::Write::write_all(&mut files[turn % 2], b"x").unwrap();
    }
    run(
        &workspace,
        r#"cp -p a "$TMPDIR/a"; echo A > a; touch -r "$TMPDIR/a" a; put g/new; rm d/e/f"#,
    );
    assert_eq!(restore(&mut workspace, &project), ["a", "b", "c", "d/e/f", "g/new"]);
}
