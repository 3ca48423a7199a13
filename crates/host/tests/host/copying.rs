//! What a copy holds, and that nothing done in it reaches the owner.

use std::fs;
use std::os::unix::fs::MetadataExt;

use incisor_host::{Policy, Scratch, Tree};

use crate::fixture::{Project, read, run};

#[test]
fn a_copy_has_ignored_files_with_their_modes_and_times_but_no_caches() {
    let project = Project::new(
        "put run.sh .env big/x node_modules/x/i.js node_modules/.vite/c __pycache__/c .incisor/c \
            target/CACHEDIR.TAG venv/pyvenv.cfg venv/CACHEDIR.TAG
        mkfifo fifo; chmod 750 run.sh; touch -t 200101010000 run.sh; echo .env > .gitignore",
    );
    let scratch = Scratch::create(
        &Tree::containing(&project.root, &["big".into()]).unwrap(),
        &Policy::unconfined().into(),
    )
    .unwrap();
    let workspace = scratch.copy(0).unwrap();
    assert_eq!(
        run(&workspace, "find . ! -type d | LC_ALL=C sort | xargs"),
        "./.env ./.gitignore ./node_modules/x/i.js ./run.sh ./venv/CACHEDIR.TAG ./venv/pyvenv.cfg\n"
    );
    let script = project.path("run.sh");
    let [copy, original] =
        [workspace.locate(&script), script].map(|path| fs::metadata(path).unwrap());
    assert_eq!((copy.mode(), copy.mtime()), (original.mode(), original.mtime()));
    assert_eq!(fs::metadata(scratch.path()).unwrap().mode() & 0o777, 0o700);
}

#[test]
fn later_edits_by_the_owner_reach_no_copy() {
    let project = Project::new("put a.js");
    let (scratch, _first) = project.copy();
    project.sh("echo edited > a.js");
    assert_eq!(run(&scratch.copy(0).unwrap(), "cat a.js"), "a.js\n");
}

#[test]
fn links_into_the_tree_lead_into_the_copy_however_they_are_spelled() {
    let project = Project::new(
        r#"put pkg/i.js node_modules/x/i.js ../outside; ln -s "$PWD" ../alias; ln -s ../outside out
        cd node_modules; ln -s ../pkg relative; ln -s "$OLDPWD/pkg" absolute; ln -s ../../alias/pkg aliased
        ln -s "$OLDPWD/later" dangling; ln -s ../.. above; ln -s loop loop"#,
    );
    let before = project.tree().snapshot().unwrap();
    let alias = project.root.with_file_name("alias");
    let scratch =
        Scratch::create(&Tree::containing(&alias, &[]).unwrap(), &Policy::unconfined().into())
            .unwrap();
    let mut workspace = scratch.copy(0).unwrap();
    workspace.write(&alias.join("pkg/i.js"), b"mutant ").unwrap();
    let seen = run(
        &workspace,
        "cd node_modules; cat relative/i.js absolute/i.js aliased/i.js above/alias/pkg/i.js ../out
        echo x > dangling; echo x > x/i.js; echo x > absolute/new",
    );
    assert_eq!(seen, "mutant mutant mutant mutant ../outside\n");
    assert_eq!(project.tree().snapshot().unwrap().changes_since(&before), [""; 0]);
}

#[test]
fn dependencies_outside_the_tree_are_copied_too() {
    let project = Project::new(
        r#"put i.js ../shared/x/i.js ../node_modules/y/i.js ../utils/u.js; ln -s ../shared node_modules
        ln -s x ../shared/z; ln -s "$PWD" ../node_modules/self"#,
    );
    let (_scratch, mut workspace) = project.copy();
    workspace.write(&project.path("i.js"), b"mutant\n").unwrap();
    let seen = run(
        &workspace,
        r#"echo damage | tee node_modules/z/i.js > ../node_modules/y/i.js
        cat node_modules/x/i.js ../node_modules/self/i.js ../utils/u.js; basename "$PWD""#,
    );
    assert_eq!(seen, "damage\nmutant\n../utils/u.js\nmy project\n");
    assert_eq!(
        project.sh("cat ../shared/x/i.js ../node_modules/y/i.js"),
        "../shared/x/i.js\n../node_modules/y/i.js\n"
    );
}

#[test]
fn launchers_name_the_copy_that_they_are_in() {
    let launchers =
        "node_modules/.bin/tool v/bin/pytest v/lib/a.pth v/lib/a.egg-link v/lib/__editable___a.py";
    let project = Project::new(&format!(
        r#"put v/pyvenv.cfg {launchers}; for f in {launchers}; do echo "$PWD/src" > $f; done"#
    ));
    let (scratch, first) = project.copy();
    for workspace in [first, scratch.copy(0).unwrap()] {
        let expected = format!("{}\n", workspace.locate(&project.path("src")).display());
        assert_eq!(run(&workspace, &format!("cat {launchers}")), expected.repeat(5));
    }
}

#[test]
fn git_works_in_a_copy_and_leaves_the_owners_repository_alone() {
    let project = Project::new(
        "(mkdir ../lib; cd ../lib; put l.js; commit lib); put a.js; commit
        git submodule -q add ../lib sub; commit second; git worktree add -q ../linked; echo x >> a.js",
    );
    let fingerprint = "find .. -type f -exec cksum {} + | sort";
    let before = project.sh(fingerprint);
    for (folder, status, subject) in
        [(".", " M a.js\n", "second"), ("../linked", "", "second"), ("sub", "", "lib")]
    {
        let scratch = Scratch::create(
            &Tree::containing(&project.path(folder), &[]).unwrap(),
            &Policy::unconfined().into(),
        )
        .unwrap();
        let mut workspace = scratch.copy(0).unwrap();
        let look = "git status --porcelain; git log -1 --format=%s";
        assert_eq!(run(&workspace, look), format!("{status}{subject}\n"));
        run(
            &workspace,
            "put new; commit mine; git tag t; git clean -qfdx; git submodule foreach git rm -qr .",
        );
        workspace.restore().unwrap();
        assert_eq!(run(&workspace, look), format!("{status}{subject}\n"));
    }
    assert_eq!(project.sh(fingerprint), before);
}

#[test]
fn a_write_never_goes_through_a_link() {
    let project =
        Project::new("put ../out/f node_modules/x.js; ln -s ../out out; ln -s ../out/f f");
    let (scratch, mut workspace) = project.copy();
    assert!(workspace.write(&project.path("out/f"), b"mutant").is_err());
    workspace.write(&project.path("f"), b"mutant").unwrap();
    workspace.write(&project.path("node_modules/x.js"), b"mutant").unwrap();
    assert_eq!(read(project.path("out/f")), "../out/f\n");
    assert_eq!(run(&scratch.copy(0).unwrap(), "cat node_modules/x.js"), "node_modules/x.js\n");
}

#[test]
fn copies_are_removed_read_only_folders_and_all_but_a_live_run_is_not_swept() {
    let project = Project::new("put a/b/c");
    let (scratch, workspace) = project.copy();
    drop(project.copy());
    run(&workspace, "chmod 0 a/b; chmod 500 a");
    let (folder, copy) = (scratch.path().to_owned(), workspace.locate(&project.root));
    drop(workspace);
    assert!(folder.exists() && !copy.exists());
    drop(scratch);
    assert!(!folder.exists());
}
