//! What a run's processes may reach outside their copies: whatever the unmutated tests did.
//!
//! A project starts closed. When its unmutated tests first want something that workers would have
//! to share, or that a private loopback hides, they are stopped before they get it, and the run
//! starts that project again on other terms.

use std::collections::{BTreeSet, HashSet};
use std::fmt;
use std::net::{IpAddr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use incisor_model::{Confinement, Error, Result};

use super::reads::{Read, Reads};
use super::system;
use crate::Tree;

const DNS: u16 = 53;
/// Name services and logs keep nothing that one worker's tests could read from another's.
const STATELESS_SOCKETS: [&str; 5] =
    ["/dev/log", "/run/avahi-daemon", "/run/nscd", "/run/systemd", "/var/lib/sss"];
/// Tools try these whatever the tests do, and do without.
const OPTIONAL_WRITES: [&str; 5] =
    ["__pycache__", "_logs", ".global-cache", ".package-cache", ".package-cache-mutate"];
const MOST_NAMED: usize = 5;

/// Something outside the copy that a process asks for.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Resource {
    Address(SocketAddr),
    /// One of this machine's addresses other than loopback, with no server of another's on it.
    Interface,
    /// A server on this machine that is younger than the run, as in a container that a test starts.
    NewServer,
    Socket(PathBuf),
    AbstractSocket(Vec<u8>),
    /// One of the `writable` paths.
    Writable(PathBuf),
    /// The process cannot be inspected, so this is all that is known of its call.
    Hidden(&'static str),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Listener {
    pub is_tcp: bool,
    pub address: SocketAddr,
}

/// Something that a mutant was kept from doing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Refusal {
    /// As in "a write to /srv/data".
    pub what: String,
    /// A plain run would not have met this failure, so it may be why a test failed.
    pub may_fail_tests: bool,
}

/// Why a project has to start again.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Need {
    /// What its workers would share, if anything.
    pub shared: Option<String>,
}

pub struct Policy {
    confinement: Confinement,
    writable: Vec<PathBuf>,
    tree: PathBuf,
    /// Whether the kernel shows us each write and connection before it happens.
    is_monitored: bool,
    /// The servers that this machine had when the run began.
    listeners: Vec<Listener>,
    state: Mutex<State>,
    /// `None` until they are asked for, as seeing them takes time.
    reads: Mutex<Option<Reads>>,
}

#[derive(Default)]
struct State {
    has_host_network: bool,
    may_share: bool,
    /// Services of which each worker has a part of its own.
    divided: HashSet<String>,
    used: HashSet<Resource>,
    /// Set from the moment that the unmutated tests were stopped.
    need: Option<Need>,
    wants_host_network: bool,
    has_used_sockets: bool,
    refused_writes: BTreeSet<PathBuf>,
}

impl Policy {
    /// The best confinement that the system offers. `writable` holds absolute paths.
    pub fn new(tree: &Tree, writable: &[PathBuf]) -> Result<Self> {
        let confinement = system::best_confinement().ok_or_else(|| {
            Error::unmeasured(
                "this system offers neither namespaces nor Landlock, so a mutant could delete or overwrite your files",
                "Run on Linux 5.13 or later with either allowed. On a machine that you can afford to lose, such as a CI container, pass --no-confine.",
            )
        })?;
        let real = |path: &PathBuf| {
            path.canonicalize().map_err(|error| {
                Error::input(
                    format!("{}: cannot be made writable: {error}", path.display()),
                    "Create it, or name the folder that will hold it, in `writable` under [mutate] in incisor.toml or in INCISOR_WRITABLE.",
                )
            })
        };
        let mut writable = writable.iter().map(real).collect::<Result<Vec<_>>>()?;
        // The tests write there in their copy.
        writable.retain(|path| !path.starts_with(tree.root()));
        writable.sort();
        writable.dedup_by(|inner, outer| inner.starts_with(outer));
        Ok(Self {
            confinement,
            writable,
            tree: tree.root().into(),
            is_monitored: system::can_monitor(),
            listeners: system::listeners(),
            state: Mutex::default(),
            reads: Mutex::default(),
        })
    }

    pub fn unconfined() -> Self {
        Self {
            confinement: Confinement::None,
            writable: Vec::new(),
            tree: PathBuf::new(),
            is_monitored: false,
            listeners: Vec::new(),
            state: Mutex::default(),
            reads: Mutex::default(),
        }
    }

    pub fn confinement(&self) -> Confinement {
        self.confinement
    }

    /// Whether only the kernel's fixed rules hold the tests, and what they use goes unseen.
    pub fn is_blind(&self) -> bool {
        self.confinement != Confinement::None && !self.is_monitored
    }

    /// Forgets what earlier tests used. `may_share` says that there is one worker anyway.
    pub fn begin(&self, may_share: bool) {
        let unseen = self.writable.first().filter(|_| self.is_blind() && !may_share);
        let need = unseen.map(|path| Need { shared: Some(path.display().to_string()) });
        *self.state() = State { may_share, need, ..State::default() };
        self.with_reads(|reads| reads.seen.clear());
    }

    /// Has the workers that start from now on note what they read. False if they cannot.
    pub fn watch_reads(&self) -> bool {
        *crate::lock(&self.reads) = self.is_monitored.then(Reads::default);
        self.is_monitored
    }

    /// What was first read outside the tree since the last call.
    pub fn take_reads(&self) -> Vec<Read> {
        self.with_reads(Reads::take).unwrap_or_default()
    }

    /// Whether no worker's tests can meet another's, other than over the machine's cores.
    pub fn keeps_workers_apart(&self) -> bool {
        let state = self.state();
        self.confinement == Confinement::Namespaces
            && self.is_monitored
            && !state.has_host_network
            && !state.used.iter().any(Resource::holds_state)
    }

    /// The servers that the unmutated tests used as they found them.
    pub fn outside_services(&self) -> BTreeSet<String> {
        let is_older = |it: &&Resource| {
            it.holds_state() && !matches!(it, Resource::Writable(_) | Resource::NewServer)
        };
        self.state().used.iter().filter(is_older).map(Resource::to_string).collect()
    }

    /// If the project has to start again, grants what it needs and says what that is.
    /// `has_failed` says that its unmutated tests did not pass.
    pub fn widen(&self, has_failed: bool) -> Option<Need> {
        let mut state = self.state();
        let is_private = self.confinement == Confinement::Namespaces && state.has_used_sockets;
        if has_failed
            && state.need.is_none()
            && !state.has_host_network
            && (is_private || self.is_blind())
        {
            // Tests can miss the machine's network without calling out, as when a service calls in.
            let shared = (self.is_blind() && !state.may_share).then(|| "the network".into());
            (state.need, state.wants_host_network) = (Some(Need { shared }), true);
        }
        let need = state.need.take()?;
        state.has_host_network |= state.wants_host_network;
        state.may_share |= need.shared.is_some();
        Some(need)
    }

    /// Narrows what `widen` has just granted to that one service, so that another is news again.
    pub fn allow_only(&self, service: String) {
        let mut state = self.state();
        state.may_share = false;
        state.divided.insert(service);
    }

    /// What confinement may have to do with a failure of the unmutated tests, which printed `output`.
    pub fn explain(&self, output: &str) -> Option<String> {
        let state = self.state();
        let is_optional =
            |path: &Path| path.iter().any(|it| OPTIONAL_WRITES.iter().any(|name| it == *name));
        let mut paths: Vec<String> = (state.refused_writes.iter())
            .filter(|path| !is_optional(path))
            .map(|path| path.display().to_string())
            .collect();
        paths.sort_by_key(|path| !output.contains(path));
        paths.truncate(MOST_NAMED);
        let is_denied = tells_of_denial(output);
        let names_the_tree = (output.match_indices(&*self.tree.to_string_lossy()))
            .any(|(at, _)| !output[..at].ends_with("/fs"));
        let remedy = "If the tests need that, add its folder to `writable` under [mutate] in incisor.toml. Mutants can then change that folder too.";
        if self.confinement == Confinement::Landlock && is_denied && names_the_tree {
            Some(format!(
                "The tests use your working tree, {}, by an absolute path or a link, so no mutant would run there. Make that path relative to the project.",
                self.tree.display()
            ))
        } else if !paths.is_empty() {
            Some(format!("Confinement refused a write to {}. {remedy}", paths.join(", ")))
        } else {
            (self.is_blind() && is_denied)
                .then(|| format!("Confinement refuses any write outside the copy. {remedy}"))
        }
    }

    /// Without a monitor, only what a mutant's tests `said` can tell that it was refused something.
    pub fn suspect(&self, said: &str) -> Option<Refusal> {
        let what = "something, as the tests' output says".into();
        (self.is_blind() && tells_of_denial(said)).then_some(Refusal { what, may_fail_tests: true })
    }

    pub(crate) fn writable(&self) -> &[PathBuf] {
        &self.writable
    }

    pub(crate) fn watches_reads(&self) -> bool {
        self.with_reads(|_| ()).is_some()
    }

    pub(crate) fn note_read(&self, read: Read) {
        self.with_reads(|reads| reads.note(&self.tree, read));
    }

    /// For a folder that the run fills itself.
    pub(crate) fn ignore_reads_in(&self, folder: &Path) {
        self.with_reads(|reads| reads.own.insert(folder.into()));
    }

    fn with_reads<T>(&self, work: impl FnOnce(&mut Reads) -> T) -> Option<T> {
        crate::lock(&self.reads).as_mut().map(work)
    }

    pub(crate) fn is_monitored(&self) -> bool {
        self.is_monitored
    }

    pub(crate) fn has_host_network(&self) -> bool {
        self.state().has_host_network
    }

    /// Whether all processes are to stop, for the project to start again.
    pub(crate) fn is_starting_over(&self) -> bool {
        self.state().need.is_some()
    }

    pub(crate) fn had_listener(&self, wanted: Listener) -> bool {
        self.listeners.iter().any(|listener| listener.serves(wanted))
    }

    pub(crate) fn note_sockets(&self) {
        self.state().has_used_sockets = true;
    }

    /// `Err` holds what to tell of it, if it is a mutant that was refused.
    pub(crate) fn request(
        &self,
        resource: Resource,
        is_mutated: bool,
    ) -> std::result::Result<(), Option<Refusal>> {
        let mut state = self.state();
        if state.used.contains(&resource) {
            return Ok(());
        }
        if is_mutated {
            return match resource {
                Resource::Writable(_) => Ok(()),
                _ => Err(Some(Refusal {
                    may_fail_tests: state.used.iter().any(|used| used.may_be(&resource)),
                    what: match resource {
                        Resource::Hidden(_) => resource.to_string(),
                        _ => format!("a connection to {resource}"),
                    },
                })),
            };
        }
        let is_hidden = self.confinement == Confinement::Namespaces
            && !state.has_host_network
            && resource.needs_host_network();
        let shared = (resource.holds_state() && !state.may_share).then(|| resource.to_string());
        let shared = shared.filter(|service| !state.divided.contains(service));
        if !is_hidden && shared.is_none() {
            state.used.insert(resource);
            return Ok(());
        }
        state.wants_host_network |= is_hidden;
        let earlier = state.need.take().and_then(|need| need.shared);
        state.need = Some(Need { shared: earlier.or(shared) });
        Err(None)
    }

    /// Notes a write that had to be refused. Returns what to tell of it, if a mutant is the cause.
    pub(crate) fn refuse_write(&self, path: &Path, is_mutated: bool) -> Option<Refusal> {
        let refused = &mut self.state().refused_writes;
        if !is_mutated {
            refused.insert(path.to_owned());
            return None;
        }
        // Logs and caches have new names each time.
        let is_usual = refused.iter().any(|usual| usual.parent() == path.parent());
        let what = format!("a write to {}", path.display());
        (!is_usual).then_some(Refusal { what, may_fail_tests: true })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        crate::lock(&self.state)
    }
}

fn tells_of_denial(output: &str) -> bool {
    ["EACCES", "EROFS", "ermission denied", "ead-only file"].iter().any(|it| output.contains(it))
}

impl Resource {
    fn needs_host_network(&self) -> bool {
        match self {
            Self::Writable(_) => false,
            // A container engine answers on a socket, and what it starts then listens on a port.
            Self::Socket(_) => self.holds_state(),
            _ => true,
        }
    }

    fn holds_state(&self) -> bool {
        match self {
            Self::Address(address) => address.port() != DNS,
            Self::Socket(path) => !STATELESS_SOCKETS.iter().any(|known| path.starts_with(known)),
            Self::Interface => false,
            _ => true,
        }
    }

    /// Whether `other` could be the same service, whose name now has another address.
    fn may_be(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Address(known), Self::Address(new))
            if known.port() == new.port() && !known.ip().is_loopback() && !new.ip().is_loopback())
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Address(address) => address.fmt(f),
            Self::Interface => f.write_str("an address of this machine"),
            Self::NewServer => f.write_str("a server on this machine"),
            Self::Socket(path) | Self::Writable(path) => path.display().fmt(f),
            Self::AbstractSocket(name) => write!(f, "@{}", name.escape_ascii()),
            Self::Hidden(call) => write!(f, "{call} by a process that cannot be inspected"),
        }
    }
}

impl Listener {
    pub fn serves(self, wanted: Self) -> bool {
        let (own, asked) = (self.address.ip().to_canonical(), wanted.address.ip());
        let takes_any = own.is_unspecified() && (own.is_ipv6() || matches!(asked, IpAddr::V4(_)));
        self.is_tcp == wanted.is_tcp
            && self.address.port() == wanted.address.port()
            && (own == asked || takes_any)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn policy(confinement: Confinement) -> Policy {
        Policy { confinement, is_monitored: true, ..Policy::unconfined() }
    }

    fn address(text: &str) -> Resource {
        Resource::Address(text.parse().unwrap())
    }

    #[test]
    fn a_service_is_first_reached_by_one_worker_and_then_by_mutants_too() {
        let policy = policy(Confinement::Namespaces);
        let database = || address("127.0.0.1:5432");
        assert_eq!(policy.request(database(), false), Err(None));
        assert!(policy.is_starting_over());
        assert_eq!(policy.widen(false), Some(Need { shared: Some("127.0.0.1:5432".into()) }));
        assert!(policy.has_host_network() && policy.widen(false).is_none());
        assert!(policy.request(database(), true).is_err());
        assert_eq!(policy.request(database(), false), Ok(()));
        assert_eq!(policy.request(database(), true), Ok(()));
        policy.begin(false);
        assert!(policy.request(database(), true).is_err() && !policy.has_host_network());
    }

    #[test]
    fn a_service_that_is_divided_among_the_workers_excuses_no_other() {
        let policy = policy(Confinement::Landlock);
        assert_eq!(policy.request(address("127.0.0.1:5432"), false), Err(None));
        policy.allow_only(policy.widen(false).unwrap().shared.unwrap());
        assert_eq!(policy.request(address("127.0.0.1:5432"), false), Ok(()));
        assert_eq!(policy.request(address("127.0.0.1:6379"), false), Err(None));
    }

    #[test]
    fn looking_up_a_name_shares_no_state() {
        let lookup = || address("192.0.2.1:53");
        assert_eq!(policy(Confinement::Landlock).request(lookup(), false), Ok(()));
        let private = policy(Confinement::Namespaces);
        assert_eq!(private.request(lookup(), false), Err(None));
        assert_eq!(private.widen(false), Some(Need { shared: None }));
    }

    #[test]
    fn another_address_of_a_known_service_casts_doubt_on_a_failure() {
        let policy = policy(Confinement::Landlock);
        policy.begin(true);
        assert_eq!(policy.request(address("192.0.2.1:443"), false), Ok(()));
        let doubts = |to| policy.request(address(to), true).unwrap_err().unwrap().may_fail_tests;
        assert!(doubts("192.0.2.2:443") && !doubts("192.0.2.2:80") && !doubts("127.0.0.1:443"));
    }

    #[test]
    fn failing_tests_get_the_machines_network_once_and_only_if_they_use_sockets() {
        let policy = policy(Confinement::Namespaces);
        assert_eq!(policy.widen(true), None);
        policy.note_sockets();
        assert_eq!(policy.widen(false), None);
        assert_eq!(policy.widen(true), Some(Need { shared: None }));
        assert_eq!(policy.widen(true), None);
    }

    #[test]
    fn a_write_that_the_unmutated_tests_do_without_is_not_held_against_a_mutant() {
        let policy = policy(Confinement::Landlock);
        assert_eq!(policy.refuse_write(Path::new("/srv/logs/1"), false), None);
        assert_eq!(policy.refuse_write(Path::new("/srv/logs/2"), true), None);
        assert!(policy.refuse_write(Path::new("/srv/data/2"), true).unwrap().may_fail_tests);
        assert!(policy.explain("").unwrap().contains("/srv/logs/1. If the tests need that"));
    }
}
