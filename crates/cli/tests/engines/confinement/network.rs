//! A mutant reaches no further than the unmutated tests did.

use std::collections::BTreeSet;

use incisor_model::Status::{Killed, Survived};

use super::files::all;
use super::mock::Mock;
use super::world::{BOTH, World, worlds};

/// The test's own server and client. An argument is the port, or else the system picks one.
const OWN_SERVER: &str = r#"const net = require("net");
    const server = net.createServer((client) => client.end()).listen(+process.argv[2], "127.0.0.1", () => {
      net.connect(server.address().port, "127.0.0.1").on("close", () => setTimeout(() => server.close(), 50)).resume();
    });"#;

fn mocks(world: &World) -> [Mock; 2] {
    ["service.sock", "other.sock"].map(|name| Mock::new(world.path(name)))
}

fn send(text: &str, mock: &Mock) -> String {
    format!("echo -n {text} >/dev/tcp/127.0.0.1/{}", mock.tcp_port())
}

#[test]
fn a_mutant_that_drops_an_egress_guard_sends_nothing() {
    for world in worlds(BOTH) {
        let [_, other] = &mocks(&world);
        world.put("server.js", OWN_SERVER);
        world.script(
            &format!("node server.js 0; if mutated; then {} || true; exit 1; fi", send("x", other)),
            "",
        );
        let run = world.mutate();
        all(&run, Killed).notices(&[]);
        assert_eq!(other.visits(), [""; 0]);
        let told = format!("confinement refused a connection to 127.0.0.1:{}", other.tcp_port());
        assert!(
            run.report.mutants().all(|(_, it)| it.status_reason.as_ref().unwrap().contains(&told))
        );
    }
}

#[test]
fn tests_that_use_a_service_have_one_worker_and_mutants_reach_only_that_service() {
    for world in worlds(BOTH) {
        let [service, other] = &mocks(&world);
        // The variable is read in a way that the project cannot be seen to rely on.
        let (used, tried) =
            (send("$(env | sed -n 's/^INCISOR_W.*=//p')", service), send("x", other));
        world.script(&format!("{used}; if mutated; then {tried} || true; fi"), "");
        all(&world.mutate(), Survived)
            .notices(&[&format!("one worker, as the tests use 127.0.0.1:{}", service.tcp_port())]);
        assert_eq!(BTreeSet::from_iter(service.visits()), ["0".into()].into(), "{world:?}");
        assert_eq!(other.visits(), [""; 0]);
    }
}

#[test]
fn a_project_that_tells_its_workers_apart_keeps_them_all() {
    for world in worlds(BOTH) {
        let [service, _] = &mocks(&world);
        world.script(&format!("{}; ! mutated", send("$INCISOR_WORKER", service)), "");
        all(&world.mutate(), Killed).notices(&[]);
        assert_eq!(BTreeSet::from_iter(service.visits()), ["0".into(), "1".into()].into());
    }
}

#[test]
fn a_unix_socket_is_a_service_too() {
    for world in worlds(BOTH) {
        let [service, other] = &mocks(&world);
        world.put(
            "knock.js",
            "const it = require('net').connect(process.argv[2], () => it.destroy());",
        );
        let knock = |mock: &Mock| format!("node knock.js {}", mock.path.display());
        world.script(&format!("{}; if mutated; then ! {}; fi", knock(service), knock(other)), "");
        all(&world.mutate(), Survived).notices(&["one worker, as the tests use /"]);
        assert!(!service.visits().is_empty() && other.visits().is_empty());
    }
}

#[test]
fn in_namespaces_a_fixed_port_is_fought_over_neither_by_workers_nor_with_a_running_server() {
    for world in worlds(&["namespaces"]) {
        let [running, _] = &mocks(&world);
        world.put("server.js", OWN_SERVER);
        world.script(&format!("node server.js {}; ! mutated", running.tcp_port()), "");
        all(&world.mutate(), Killed).notices(&[]);
        assert_eq!(running.visits(), [""; 0]);
    }
}

#[test]
fn with_landlock_alone_the_network_is_shut_unless_the_tests_fail_without_it() {
    for world in worlds(&["landlock-alone"]) {
        let [service, _] = &mocks(&world);
        world.script(&format!("if mutated; then {} || true; fi", send("x", service)), "");
        all(&world.mutate(), Survived).notices(&["cannot hold a mutant"]);
        assert_eq!(service.visits(), [""; 0]);

        world.script(&format!("{}; ! mutated", send("x", service)), "");
        all(&world.mutate(), Killed).notices(&["cannot hold a mutant", "one worker"]);
    }
}
