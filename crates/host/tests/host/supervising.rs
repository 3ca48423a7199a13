//! Talking to processes, limiting them, and ending them.

use std::process::Command;
use std::time::Duration;

use incisor_host::{Deadline, Exit, Launch, Process, Received, Scratch, Workspace};

use crate::fixture::{Project, far_off, shell};

struct Running {
    process: Process,
    _copy: (Workspace, Scratch),
}

fn start(script: &str, memory_limit: Option<u64>) -> Running {
    let (scratch, workspace) = Project::new("").copy();
    let process = workspace.spawn(Launch { channel: true, memory_limit, ..shell(script) }).unwrap();
    Running { process, _copy: (workspace, scratch) }
}

fn line(process: &mut Process) -> String {
    match process.receive(&far_off()) {
        Received::Line(line) => line,
        Received::Ended(exit) => panic!("{exit:?}: {}", process.take_output()),
    }
}

fn is_alive(pid: &str) -> bool {
    let state = Command::new("ps").args(["-o", "state=", "-p", pid]).output().unwrap().stdout;
    state.first().is_some_and(|&state| state != b'Z')
}

#[test]
fn lines_go_both_ways_and_arrive_before_the_end() {
    let script =
        r#"read -r l <&3; echo "got $l" >&3; echo out; echo err >&2; echo bye >&3; exit 7"#;
    let Running { process, .. } = &mut start(script, None);
    process.send("é 1");
    assert_eq!(process.wait(&far_off()), Exit::Code(7));
    process.send("to nobody");
    assert_eq!([line(process), line(process)], ["got é 1", "bye"]);
    assert_eq!(process.receive(&far_off()), Received::Ended(Exit::Code(7)));
    assert_eq!([process.take_output(), process.take_output()], ["out\nerr\n", ""]);
}

#[test]
fn a_line_larger_than_any_buffer_does_not_deadlock() {
    let Running { process, .. } = &mut start("seq 100000; cat <&3 >&3", None);
    let long = "x".repeat(2 << 20);
    process.send(&long);
    assert!(line(process) == long);
    let output = process.take_output();
    assert!(output.starts_with("1\n2\n") && output.ends_with("\n100000\n"));
    assert!(output.contains("bytes left out") && output.len() < 200_000);
}

#[test]
fn a_deadline_ends_a_process_that_ignores_term_and_its_last_words_are_no_answer() {
    let script = "set +e; trap 'echo late >&3' TERM; echo $$ >&3; while :; do sleep 1; done";
    let Running { process, .. } = &mut start(script, None);
    let pid = line(process);
    assert!(is_alive(&pid));
    assert_eq!(process.receive(&Deadline::after(Duration::ZERO)), Received::Ended(Exit::TimedOut));
    assert!(!is_alive(&pid));
}

#[test]
#[cfg(target_os = "linux")]
fn a_busy_machine_does_not_use_up_a_deadline() {
    let cores = std::thread::available_parallelism().unwrap().get();
    let _busy = Vec::from_iter((0..cores * 5).map(|_| start("while :; do :; done", None)));
    // It works for 60 ticks of its own, however long they take to come.
    let script = "ticks=0; while [ $ticks -lt 60 ]; do read -r all </proc/$$/stat; set -- $all
        ticks=$((${14} + ${15})); done";
    let Running { process, _copy: (copy, _) } = &mut start(script, None);
    assert_eq!(process.wait(&Deadline::after(Duration::from_millis(1500))), Exit::Code(0));
    assert!(copy.take_waited() > Duration::ZERO && copy.take_waited().is_zero());
}

#[test]
fn endless_chatter_does_not_put_a_deadline_off() {
    let Running { process, .. } = &mut start("yes $(seq 100) >&3", None);
    line(process);
    let deadline = &Deadline::after(Duration::ZERO);
    while let Received::Line(_) = process.receive(deadline) {}
    assert_eq!(process.wait(deadline), Exit::TimedOut);
}

#[test]
fn a_stray_that_holds_the_pipes_is_ended_but_another_launch_is_not() {
    let (_scratch, workspace) = Project::new("").copy();
    let spawn = |script| workspace.spawn(Launch { channel: true, ..shell(script) }).unwrap();
    let mut wrapper = spawn("sleep 600 & echo $! >&3; kill -KILL $$");
    let mut other = spawn("echo $$ >&3; sleep 600");
    let [stray, bystander] = [line(&mut wrapper), line(&mut other)];
    assert_eq!(wrapper.wait(&far_off()), Exit::Signal(9));
    assert!(!is_alive(&stray) && is_alive(&bystander));
    drop(other);
    assert!(!is_alive(&bystander));
}

#[cfg(target_os = "linux")]
#[test]
fn an_orphan_in_a_new_session_with_no_environment_is_still_ended() {
    let script = "(setsid env -i sh -c 'echo $$ >&3; exec sleep 600' &); read -r go <&3";
    let Running { process, .. } = &mut start(script, None);
    let daemon = line(process);
    process.send("go");
    assert_eq!(process.wait(&far_off()), Exit::Code(0));
    assert!(!is_alive(&daemon));
}

#[test]
fn dropping_the_scratch_folder_ends_its_processes() {
    let Running { mut process, _copy: copy } = start("echo $$ >&3; sleep 600", None);
    let pid = line(&mut process);
    drop(copy);
    assert!(!is_alive(&pid));
}

#[test]
fn a_process_gets_its_grace_to_clean_up() {
    let script = "trap 'seq 100000; exit 4' TERM; echo ready >&3; read -r never <&3";
    let Running { process, .. } = &mut start(script, None);
    line(process);
    process.end_with_grace(Duration::from_secs(60));
    assert_eq!(process.wait(&far_off()), Exit::Code(4));
}

#[test]
fn the_memory_of_descendants_counts_towards_the_limit() {
    let script = "dd if=/dev/zero bs=65536k count=1 | sleep 600";
    assert_eq!(start(script, Some(32 << 20)).process.wait(&far_off()), Exit::OutOfMemory);
    assert_eq!(start("sleep 0.2", Some(32 << 20)).process.wait(&far_off()), Exit::Code(0));
}

#[test]
fn endless_output_is_a_flood() {
    assert_eq!(start("cat /dev/zero", None).process.wait(&far_off()), Exit::OutputFlood);
}

#[test]
fn a_missing_program_is_named() {
    let (_scratch, workspace) = Project::new("").copy();
    let launch = Launch { program: "no-such-program".into(), channel: true, ..Launch::default() };
    assert!(workspace.spawn(launch).err().unwrap().message.starts_with("no-such-program: "));
}
