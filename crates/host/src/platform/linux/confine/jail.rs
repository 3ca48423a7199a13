//! A thread that has given up all that the tests must not have, and starts their processes.
//! Namespaces, Landlock and seccomp all belong to a thread, and pass to its children.

use std::io::{self, PipeWriter};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use incisor_model::Confinement;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::thread::{CapabilitySet, CapabilitySets, UnshareFlags};

use super::files::Files;
use super::layer::Settled;
use super::monitor::Monitor;
use super::network::Network;
use super::seccomp::{self, Notices, Rule};
use super::view::{Draft, View};
use super::{Shared, calls, landlock, mounts};
use crate::platform::overlay::privileged;
use crate::platform::system::unchecked::unshare;
use crate::platform::{self, Spawner};

/// What root keeps: power over files and users, but none over mounts, devices, the clock or the kernel.
const KEPT: CapabilitySet = CapabilitySet::CHOWN
    .union(CapabilitySet::DAC_OVERRIDE)
    .union(CapabilitySet::FOWNER)
    .union(CapabilitySet::FSETID)
    .union(CapabilitySet::KILL)
    .union(CapabilitySet::SETGID)
    .union(CapabilitySet::SETUID)
    .union(CapabilitySet::SETPCAP)
    .union(CapabilitySet::SETFCAP)
    .union(CapabilitySet::NET_BIND_SERVICE)
    .union(CapabilitySet::IPC_LOCK)
    .union(CapabilitySet::SYS_CHROOT)
    .union(CapabilitySet::SYS_NICE)
    .union(CapabilitySet::SYS_RESOURCE)
    .union(CapabilitySet::AUDIT_WRITE);

pub(super) struct Terms {
    /// Folders outside the copy that it can write to.
    pub lent: Vec<PathBuf>,
    /// It has the machine's network, and no monitor.
    pub downloads: bool,
}

type Order = (Command, Sender<io::Result<Child>>);

/// Each process holds on to its jail, so none is left when that is dropped.
pub(super) struct Jail {
    shared: Arc<Shared>,
    files: Arc<Files>,
    /// Closing these two ends the threads.
    orders: Option<Sender<Order>>,
    stop: Option<PipeWriter>,
    threads: Vec<JoinHandle<()>>,
    init: Option<Child>,
}

impl Jail {
    pub fn open(shared: &Arc<Shared>, terms: Terms) -> io::Result<Self> {
        let has_namespaces = shared.policy.confinement() == Confinement::Namespaces;
        let is_private = has_namespaces && !terms.downloads && !shared.policy.has_host_network();
        let view =
            has_namespaces.then(|| View::new(Arc::clone(shared), &terms.lent)).transpose()?;
        let (view, drafts) = view.unzip();
        let files = Arc::new(Files::new(Arc::clone(shared), terms.lent.clone(), view));
        let (orders, inbox) = mpsc::channel();
        let (entered, entry) = mpsc::channel();
        let inmate =
            Inmate { shared: Arc::clone(shared), files: Arc::clone(&files), terms, is_private };
        let thread = thread::Builder::new().spawn(move || {
            let outcome = inmate.enter(drafts.unwrap_or_default());
            drop(inmate);
            // After a failure no order comes.
            let _ = entered.send(outcome);
            serve(&inbox);
        })?;
        let (init, notices) = entry.recv().map_err(io::Error::other)??;
        let (stopped, stop) = io::pipe()?;
        let mut jail = Self {
            shared: Arc::clone(shared),
            files: Arc::clone(&files),
            orders: Some(orders),
            stop: Some(stop),
            threads: vec![thread],
            init,
        };
        if let Some(notices) = notices {
            let network = Network::new(Arc::clone(shared), is_private);
            let monitor = Monitor { shared: Arc::clone(shared), files, network };
            jail.threads
                .push(thread::Builder::new().spawn(move || monitor.serve(&notices, &stopped))?);
        }
        Ok(jail)
    }

    pub fn view(&self) -> Option<&View> {
        self.files.view.as_ref()
    }

    /// False if it is past repair.
    pub fn restore(&self, settled: &Settled) -> bool {
        self.is_alive() && self.view().is_none_or(|view| view.restore(settled).is_ok())
    }

    /// Nothing can start in a namespace whose first process has been killed.
    pub fn is_alive(&self) -> bool {
        let has_no_reader = |pipe| {
            let mut sources = [PollFd::new(pipe, PollFlags::empty())];
            poll(&mut sources, Some(&Timespec::default())) == Ok(1)
        };
        !self.threads.iter().any(JoinHandle::is_finished)
            && !self.init.as_ref().and_then(|init| init.stdin.as_ref()).is_some_and(has_no_reader)
    }
}

impl Spawner for Jail {
    fn spawn(&self, command: Command) -> io::Result<Child> {
        let (reply, answer) = mpsc::channel();
        // If the thread is gone, so is the reply.
        drop(self.orders.as_ref().ok_or(io::ErrorKind::BrokenPipe)?.send((command, reply)));
        answer.recv().map_err(io::Error::other)?
    }

    fn is_recalled(&self) -> bool {
        self.shared.policy.is_starting_over()
    }
}

impl Drop for Jail {
    fn drop(&mut self) {
        (self.orders, self.stop) = (None, None);
        for thread in self.threads.drain(..) {
            let _ = thread.join();
        }
        if let Some(init) = &mut self.init {
            let _ = init.kill().and_then(|()| init.wait());
        }
        self.files.clear_shared_memory();
    }
}

fn serve(inbox: &Receiver<Order>) {
    for (command, reply) in inbox {
        let _ = reply.send(platform::spawn(command));
    }
}

/// What the thread needs to shut itself in.
struct Inmate {
    shared: Arc<Shared>,
    files: Arc<Files>,
    terms: Terms,
    is_private: bool,
}

impl Inmate {
    fn enter(&self, drafts: Vec<Draft>) -> io::Result<(Option<Child>, Option<Notices>)> {
        let init = match &self.files.view {
            Some(view) => Some(privileged(|| self.enter_namespaces(view, drafts))?),
            None => landlock::restrict(&self.shared, &self.terms).map(|()| None)?,
        };
        // With no new privileges, not even a program of root's gets the others back.
        rustix::thread::set_no_new_privs(true)?;
        let held = rustix::thread::capabilities(None)?;
        let (effective, permitted) = (held.effective & KEPT, held.permitted & KEPT);
        let inheritable = CapabilitySet::empty();
        rustix::thread::set_capabilities(
            None,
            CapabilitySets { effective, permitted, inheritable },
        )?;

        let mut rules = calls::rules(init.is_some(), self.shared.policy.watches_reads());
        // Through it, calls would pass the monitor by.
        rules.extend((!self.is_private).then_some((libc::SYS_io_uring_setup, Rule::Hide)));
        let is_monitored = self.shared.policy.is_monitored() && !self.terms.downloads;
        Ok((init, is_monitored.then(|| seccomp::install(&rules)).transpose()?))
    }

    fn enter_namespaces(&self, view: &View, drafts: Vec<Draft>) -> io::Result<Child> {
        let mut flags = UnshareFlags::NEWNS | UnshareFlags::NEWPID | UnshareFlags::NEWIPC;
        flags.set(UnshareFlags::NEWNET, self.is_private);
        unshare(flags)?;
        if self.is_private {
            mounts::raise_loopback()?;
        }
        view.assemble(drafts)?;
        // It reads a pipe that only we hold, so it ends however we do.
        let mut init = Command::new("cat");
        init.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).current_dir("/");
        platform::in_own_session(&mut init);
        mounts::as_init(&mut init);
        let init = init.spawn()?;
        View::seal_kernel_settings()?;
        Ok(init)
    }
}
