//! Tells a worker's own servers from outside ones, without sending anything to either.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::calls::{Address, Operand};
use super::files::Files;
use super::{Shared, lock};
use crate::platform::policy::{Listener, Resource};

const LISTENING: &str = "0A";
/// About a line of the kernel's table. Asked for more, it walks through every connection.
const LINE: usize = 128;

/// The worker that opened each socket on the machine's network, by inode.
static OWNERS: Mutex<BTreeMap<u64, usize>> = Mutex::new(BTreeMap::new());

pub(super) struct Network {
    shared: Arc<Shared>,
    pub is_private: bool,
    own_paths: HashSet<PathBuf>,
    own_names: HashSet<Vec<u8>>,
}

impl Network {
    pub fn new(shared: Arc<Shared>, is_private: bool) -> Self {
        Self { shared, is_private, own_paths: HashSet::new(), own_names: HashSet::new() }
    }

    pub fn note_own_socket(&mut self, files: &Files, pid: u32, operand: &Operand) {
        let path = files.resolve(pid, operand).path;
        // Binding fails where the socket of a server is.
        if fs::symlink_metadata(files.seen_by(pid, &path)).is_err() {
            self.own_paths.insert(path);
        }
    }

    pub fn note_server(&mut self, socket: &Path, address: Address) {
        match address {
            Address::Abstract(name) if self.is_private || !is_bound(&name) => {
                self.own_names.insert(name);
            }
            Address::Internet(_) | Address::Netlink => self.shared.policy.note_sockets(),
            _ => {}
        }
        self.claim(socket);
    }

    pub fn may_send(&mut self, files: &Files, pid: u32, socket: &Path, address: Address) -> bool {
        match address {
            Address::Internet(address) => self.may_reach(pid, socket, address),
            Address::Path(path) => {
                let path =
                    files.resolve(pid, &Operand { path, follows_link: true, is_read: false }).path;
                let is_outside = !self.own_paths.contains(&path)
                    && !path.starts_with(&self.shared.places.worker)
                    && fs::symlink_metadata(&path).is_ok_and(|it| it.file_type().is_socket());
                let may = !is_outside || self.shared.may_use(Resource::Socket(path.clone()));
                if is_outside && may {
                    files.show_socket(&path);
                }
                may
            }
            Address::Abstract(name) => {
                self.own_names.contains(&name)
                    || !is_bound(&name)
                    || self.shared.may_use(Resource::AbstractSocket(name))
            }
            Address::Other => self.shared.may_use(Resource::Hidden("a connection")),
            Address::Netlink | Address::None => true,
        }
    }

    fn may_reach(&self, pid: u32, socket: &Path, mut address: SocketAddr) -> bool {
        let policy = &self.shared.policy;
        policy.note_sockets();
        let mut protocol = [0; 32];
        let _ = rustix::fs::getxattr(socket, "system.sockprotoname", &mut protocol[..]);
        let (is_tcp, is_udp) = (protocol.starts_with(b"TCP"), protocol.starts_with(b"UDP"));
        // The C library does this to ask for a route, and sends nothing.
        if is_udp && address.port() == 0 {
            return true;
        }
        if !is_tcp {
            self.claim(socket);
        }
        match address.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => address.set_ip(Ipv4Addr::LOCALHOST.into()),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => address.set_ip(Ipv6Addr::LOCALHOST.into()),
            ip if !is_this_machine(ip) => return self.shared.may_use(Resource::Address(address)),
            _ => {}
        }
        let wanted = Listener { is_tcp, address };
        let was_there = policy.had_listener(wanted);
        let server = || {
            let tables = PathBuf::from(format!("/proc/{pid}/net"));
            listening(&tables, is_tcp).find(|(it, _)| it.serves(wanted)).map(|(_, inode)| inode)
        };
        let outside = if self.is_private {
            if !address.ip().is_loopback() {
                Resource::Interface
            } else if was_there && server().is_none() {
                Resource::Address(address)
            } else {
                return true;
            }
        } else {
            let Some(inode) = server() else { return true };
            match lock(&OWNERS).get(&inode) {
                Some(&owner) => return owner == self.owner(),
                None if was_there => Resource::Address(address),
                None => Resource::NewServer,
            }
        };
        self.shared.may_use(outside)
    }

    fn claim(&self, socket: &Path) {
        if let (false, Ok(found)) = (self.is_private, fs::metadata(socket)) {
            lock(&OWNERS).insert(found.ino(), self.owner());
        }
    }

    fn owner(&self) -> usize {
        Arc::as_ptr(&self.shared).addr()
    }
}

pub(crate) fn listeners() -> Vec<Listener> {
    let tables = Path::new("/proc/net");
    listening(tables, true).chain(listening(tables, false)).map(|(it, _)| it).collect()
}

/// Each with its inode.
fn listening(tables: &Path, is_tcp: bool) -> impl Iterator<Item = (Listener, u64)> {
    let names = if is_tcp { ["tcp6", "tcp"] } else { ["udp6", "udp"] };
    let files = names.into_iter().filter_map(|name| File::open(tables.join(name)).ok());
    files.flat_map(move |file| {
        let lines = BufReader::with_capacity(LINE, file).lines().map_while(Result::ok).skip(1);
        // The sockets that listen come first.
        lines.map_while(move |line| parse(&line, is_tcp))
    })
}

fn parse(line: &str, is_tcp: bool) -> Option<(Listener, u64)> {
    let fields: Vec<&str> = line.split_whitespace().collect();
    let (ip, port) = fields.get(1)?.split_once(':')?;
    let word = |at| Some(u32::from_str_radix(ip.get(at..at + 8)?, 16).ok()?.to_ne_bytes());
    let ip: IpAddr = match ip.len() {
        8 => word(0)?.into(),
        _ => <[u8; 16]>::try_from([word(0)?, word(8)?, word(16)?, word(24)?].concat()).ok()?.into(),
    };
    let address = SocketAddr::new(ip, u16::from_str_radix(port, 16).ok()?);
    let inode = fields.get(9)?.parse().ok()?;
    (!is_tcp || fields[3] == LISTENING).then_some((Listener { is_tcp, address }, inode))
}

/// Only an address of its own can a machine bind to, other than those for groups.
fn is_this_machine(ip: IpAddr) -> bool {
    let is_broadcast = matches!(ip, IpAddr::V4(ip) if ip.octets()[3] == u8::MAX);
    ip.is_loopback() || (!ip.is_multicast() && !is_broadcast && UdpSocket::bind((ip, 0)).is_ok())
}

/// Whether an abstract socket of this name is on the machine's network.
fn is_bound(name: &[u8]) -> bool {
    let shown = name.iter().map(|&byte| if byte == 0 { b'@' } else { byte });
    let ending: Vec<u8> = b" @".iter().copied().chain(shown).collect();
    let table = fs::read("/proc/net/unix").unwrap_or_default();
    table.split(|&byte| byte == b'\n').any(|line| line.ends_with(&ending))
}
