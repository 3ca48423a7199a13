//! Django's own runner, on SQLite and on a PostgreSQL server that the test starts.

use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::process::Command;

use serde_json::json;

use crate::fixture::{Fixture, toolchain};
use crate::pytest::python_fixture;

const MISSED: [&str; 2] = ["shop/models.py:15", "shop/rules.py:2"];
const NOBODY: u32 = 65534;

struct Postgres {
    dir: tempfile::TempDir,
    port: u16,
}

impl Postgres {
    fn start() -> Self {
        let dir = tempfile::tempdir().unwrap();
        // It refuses to run as root.
        if dir.path().metadata().unwrap().uid() == 0 {
            chown(dir.path(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let server = Self { dir, port };
        server.run("initdb", &["--no-sync", "--auth=trust", "--username=postgres", "data"]);
        let options = format!("-p {port} -h 127.0.0.1 -k '' -F");
        server.run("pg_ctl", &["-D", "data", "-l", "log", "-o", &options, "start"]);
        server
    }

    fn command(&self, program: &str) -> Command {
        let mut command =
            Command::new(toolchain("postgres/bin").canonicalize().unwrap().join(program));
        let owner = self.dir.path().metadata().unwrap();
        command.current_dir(self.dir.path()).uid(owner.uid()).gid(owner.gid());
        command
    }

    fn run(&self, program: &str, args: &[&str]) -> String {
        let output = self.command(program).args(args).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    fn settings(&self) -> serde_json::Value {
        let engine = "django.db.backends.postgresql";
        json!({ "ENGINE": engine, "NAME": "shop", "USER": "postgres", "HOST": "127.0.0.1", "PORT": self.port })
    }

    fn ask(&self, query: &str) -> String {
        let address = format!("postgresql://postgres@127.0.0.1:{}", self.port);
        self.run("psql", &[&address, "-XAtc", query])
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.command("pg_ctl").args(["-D", "data", "-m", "immediate", "stop"]).output().ok();
    }
}

fn with_database(environment: &str, settings: serde_json::Value) -> Fixture {
    let mut fixture = python_fixture("django", environment);
    fixture.env.push(("SHOP_DATABASE", settings.to_string().into()));
    fixture
}

#[test]
fn every_trial_starts_from_a_new_database_in_memory_or_in_a_file() {
    let reference = with_database("django", json!({})).mutate("--engine reference shop");
    for settings in [json!({}), json!({ "TEST": { "NAME": "test.sqlite3" } })] {
        let run = with_database("django", settings).mutate("shop -- --parallel 2 --keepdb");
        run.agrees_with(&reference).misses(&MISSED).hands_over(0).notices(&[]);
        assert!(run.trace.contains("of \"django\""), "{}", run.trace);
    }
}

/// Only one mutant of the `files` survives, and most of the others fail a test that does not reach them.
fn spares_the_survivor_and_misses_no_kill(database: &serde_json::Value, files: &str) {
    let mut fixture = python_fixture("django-state", "postgres");
    fixture.env.push(("SHOP_DATABASE", database.to_string().into()));
    let all_but_booleans = [
        &["Argument", "ArrayDeclaration", "AssignedValue", "BlockStatement", "CallExpression"][..],
        &["ConditionalExpression", "ReturnValue", "StringLiteral"],
    ];
    let config = format!("[mutate]\nexclude-operators = {:?}\n", all_but_booleans.concat());
    fixture.write("incisor.toml", &config);
    for runner in ["django", "pytest"] {
        let run = fixture.mutate(&format!("--kind standard {files}"));
        run.is_whole().misses(&["pages/actions.py:10"]).hands_over(0).notices(&[]);
        let (_, survivor) = run.report.mutants().find(|it| it.1.status.is_undetected()).unwrap();
        let last = run.trace.lines().rfind(|line| line.contains(&survivor.id)).unwrap();
        assert!(last.contains(&format!("of {runner:?}, fresh, watched")), "{}", run.trace);
        assert!(!last.contains("all of"), "{}", run.trace);
        let ini = "[pytest]\nDJANGO_SETTINGS_MODULE = settings\npython_files = tests.py\n";
        fixture.write("pytest.ini", &format!("{ini}filterwarnings = error\n"));
    }
}

#[test]
fn a_survivor_is_spared_the_suite_and_what_a_test_leaves_in_django_still_kills() {
    spares_the_survivor_and_misses_no_kill(&json!({}), "pages/actions.py");
}

#[test]
fn on_a_server_a_test_gets_the_ids_of_a_plain_run_and_no_trial_migrates() {
    let server = Postgres::start();
    spares_the_survivor_and_misses_no_kill(
        &server.settings(),
        "pages/actions.py:10-18 pages/ids.py",
    );
}

#[test]
fn workers_share_a_server_but_no_database_and_leave_none_behind() {
    let server = Postgres::start();
    server.ask("CREATE DATABASE test_shop");
    let databases = || server.ask("SELECT oid, datname FROM pg_database ORDER BY 1");
    let before = databases();
    let fixture = with_database("postgres", server.settings());
    let (run, reference) = (fixture.mutate("shop"), fixture.mutate("--engine reference shop"));
    run.agrees_with(&reference).hands_over(0);
    fixture.write(
        "pytest.ini",
        "[pytest]\nDJANGO_SETTINGS_MODULE = settings\npython_files = tests.py\n",
    );
    let with_pytest = fixture.mutate("shop");
    assert!(with_pytest.trace.contains("of \"pytest\""), "{}", with_pytest.trace);
    for run in [run, reference, with_pytest] {
        run.misses(&MISSED).notices(&[]);
        assert!(run.trace.contains("worker 1"), "{}", run.trace);
    }
    assert_eq!(databases(), before);
}

#[test]
fn missing_tests_are_news_and_tests_for_pytest_are_not_passed_over() {
    let fixture = python_fixture("django", "django");
    fixture.write("shop/tests.py", "");
    fixture.mutate_on(1, "shop").is_void("no test ran");
    fixture.write("shop/test_rules.py", "\ndef test_for_pytest(): pass\n");
    let refused = fixture.command("mutate shop").output().unwrap();
    assert!(String::from_utf8_lossy(&refused.stderr).contains("the tests need pytest"));
}
