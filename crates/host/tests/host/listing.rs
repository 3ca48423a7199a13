//! Which files are the owner's work, and the small file helpers.

use incisor_host::{find_program, git, list_files, output_dir, write_atomically};
use incisor_model::Outcome;

use crate::fixture::{Project, read};

const CLUTTER: &str = "put src/a.js 'src/é b.js' .hidden dist/out.js node_modules/x/i.js \
    env/pyvenv.cfg env/lib/x.py target/CACHEDIR.TAG target/x.rs .incisor/report.json
    ln -s src/a.js link.js; ln -s src linked; echo dist > .gitignore";

#[test]
fn the_same_files_are_listed_with_and_without_git() {
    let project = Project::new(CLUTTER);
    let expected = [".gitignore", ".hidden", "src/a.js", "src/é b.js"];
    assert_eq!(list_files(&project.root).unwrap(), expected);
    project.sh("git init -q");
    assert_eq!(list_files(&project.root).unwrap(), expected);
    assert_eq!(list_files(&project.path("src")).unwrap(), ["a.js", "é b.js"]);
}

#[test]
fn tracked_files_and_submodules_are_listed_and_deleted_files_are_not() {
    let project = Project::new(
        "(mkdir ../lib; cd ../lib; put l.js; commit); put forced.js gone.js; commit
        git submodule -q add ../lib sub; echo forced.js > .gitignore; rm gone.js; put sub/new.js",
    );
    let expected = [".gitignore", ".gitmodules", "forced.js", "sub/l.js", "sub/new.js"];
    assert_eq!(list_files(&project.root).unwrap(), expected);
}

#[test]
fn a_folder_that_its_repository_ignores_stands_alone() {
    let project = Project::new("put a/x.js vendor/b/y.js; echo vendor/ > .gitignore; commit");
    assert_eq!(git::top_level(&project.path("a")), Some(project.root.clone()));
    assert_eq!(git::top_level(&project.path("vendor")), None);
    assert_eq!(git::top_level(&project.path("vendor/b")), None);
    assert_eq!(list_files(&project.path("vendor/b")).unwrap(), ["y.js"]);
}

#[test]
fn a_missing_project_is_bad_input() {
    let error = list_files(&Project::new("").path("nowhere")).unwrap_err();
    assert_eq!(error.outcome, Outcome::BadInput);
    assert!(error.message.contains("nowhere"));
}

#[test]
fn output_is_written_whole_and_hidden_from_git() {
    let project = Project::new("put a; commit");
    let file = output_dir(&project.root).unwrap().join("deep/report.json");
    write_atomically(&file, b"old").unwrap();
    write_atomically(&file, b"new").unwrap();
    assert_eq!(read(file), "new");
    assert_eq!(project.sh("git status --porcelain; ls -A .incisor/deep"), "report.json\n");
}

#[test]
fn only_executable_files_are_programs() {
    let project = Project::new("put plain");
    assert!(find_program("sh").unwrap().is_absolute());
    assert_eq!(find_program(project.path("plain").to_str().unwrap()), None);
}
