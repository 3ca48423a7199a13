//! The system calls that can reach outside a copy, and what their arguments ask for.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use libc::c_long;

use super::seccomp::{Notice, Rule};
use crate::platform::Read;

pub(super) const ARE_KNOWN: bool =
    cfg!(all(any(target_arch = "x86_64", target_arch = "aarch64"), target_endian = "little"));
const WRITING: i32 = libc::O_WRONLY | libc::O_RDWR | libc::O_CREAT | libc::O_TRUNC;
const LONGEST_PATH: usize = libc::PATH_MAX as usize;
const MOST_MESSAGES: u64 = 1024;
// The same on every architecture, and too new for the libc crate to have them all.
const FCHMODAT2: c_long = 452;
const SETXATTRAT: c_long = 463;
const REMOVEXATTRAT: c_long = 466;

pub(super) enum Call {
    Read(Read),
    Change(Effect, Operand),
    RemoveFolder(Operand),
    Rename {
        from: Operand,
        to: Operand,
        flags: u32,
    },
    Link {
        from: Operand,
        to: Operand,
    },
    /// Each holds the socket's entry in `/proc`.
    Serve(PathBuf, Address),
    Send(PathBuf, Vec<Address>),
    /// To a process, or as in kill(2) to several.
    Signal(i32),
    Harmless,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    /// To a file that exists.
    Write,
    WriteOrCreate,
    Create,
    Remove,
    /// Mode, owner, times or extended attributes.
    Attributes,
}

pub(super) struct Operand {
    /// Absolute, but with its links and `..`.
    pub path: PathBuf,
    pub follows_link: bool,
    /// It is opened for reading as well.
    pub is_read: bool,
}

pub(super) enum Address {
    Internet(SocketAddr),
    Path(PathBuf),
    Abstract(Vec<u8>),
    /// The kernel's own, as for a list of interfaces.
    Netlink,
    /// A virtual machine's socket, say.
    Other,
    None,
}

/// Which arguments name a file.
#[derive(Clone, Copy)]
enum Named {
    /// A path whose last link is followed.
    Target(usize),
    /// A path whose last link is meant itself.
    Entry(usize),
    /// The same, after the descriptor of a folder.
    EntryAt(usize),
    /// A folder and a path. The argument, if any, may hold `AT_SYMLINK_NOFOLLOW`.
    TargetAt(Option<usize>),
    Descriptor,
}

#[derive(Clone, Copy)]
enum Shape {
    /// With the argument that holds the flags.
    Open(Named, usize),
    OpenHow,
    /// It only reads. The argument, if any, may say that a descriptor is meant, and no path.
    Look(Named, Option<usize>),
    Change(Effect, Named),
    /// With the argument that may hold `AT_REMOVEDIR`, unless that is implied.
    RemoveFolder(Named, Option<usize>),
    Rename(Named, Named, Option<usize>),
    Link(Named, Named),
    Bind,
    Listen,
    /// With the argument that holds the address.
    Send(usize),
    SendMessages(Option<usize>),
    /// With the argument that holds the signal.
    Kill(usize),
    KillDescriptor,
}

use Effect::{Attributes, Create, Remove, Write};
use Named::{Descriptor, Entry, EntryAt, Target, TargetAt};

const CALLS: &[(c_long, Shape)] = &[
    (libc::SYS_openat, Shape::Open(TargetAt(None), 2)),
    (libc::SYS_openat2, Shape::OpenHow),
    (libc::SYS_newfstatat, Shape::Look(TargetAt(None), Some(3))),
    (libc::SYS_statx, Shape::Look(TargetAt(None), Some(2))),
    (libc::SYS_faccessat, Shape::Look(TargetAt(None), None)),
    (libc::SYS_faccessat2, Shape::Look(TargetAt(None), Some(3))),
    (libc::SYS_execve, Shape::Look(Target(0), None)),
    (libc::SYS_truncate, Shape::Change(Write, Target(0))),
    (libc::SYS_mkdirat, Shape::Change(Create, EntryAt(0))),
    (libc::SYS_mknodat, Shape::Change(Create, EntryAt(0))),
    (libc::SYS_symlinkat, Shape::Change(Create, EntryAt(1))),
    (libc::SYS_unlinkat, Shape::RemoveFolder(EntryAt(0), Some(2))),
    (libc::SYS_renameat2, Shape::Rename(EntryAt(0), EntryAt(2), Some(4))),
    (libc::SYS_linkat, Shape::Link(EntryAt(0), EntryAt(2))),
    (libc::SYS_fchmod, Shape::Change(Attributes, Descriptor)),
    (libc::SYS_fchmodat, Shape::Change(Attributes, TargetAt(None))),
    (FCHMODAT2, Shape::Change(Attributes, TargetAt(Some(3)))),
    (libc::SYS_fchown, Shape::Change(Attributes, Descriptor)),
    (libc::SYS_fchownat, Shape::Change(Attributes, TargetAt(Some(4)))),
    (libc::SYS_utimensat, Shape::Change(Attributes, TargetAt(Some(3)))),
    (libc::SYS_setxattr, Shape::Change(Attributes, Target(0))),
    (libc::SYS_lsetxattr, Shape::Change(Attributes, Entry(0))),
    (libc::SYS_fsetxattr, Shape::Change(Attributes, Descriptor)),
    (SETXATTRAT, Shape::Change(Attributes, TargetAt(Some(2)))),
    (libc::SYS_removexattr, Shape::Change(Attributes, Target(0))),
    (libc::SYS_lremovexattr, Shape::Change(Attributes, Entry(0))),
    (libc::SYS_fremovexattr, Shape::Change(Attributes, Descriptor)),
    (REMOVEXATTRAT, Shape::Change(Attributes, TargetAt(Some(2)))),
    (libc::SYS_bind, Shape::Bind),
    (libc::SYS_listen, Shape::Listen),
    (libc::SYS_connect, Shape::Send(1)),
    (libc::SYS_sendto, Shape::Send(4)),
    (libc::SYS_sendmsg, Shape::SendMessages(None)),
    (libc::SYS_sendmmsg, Shape::SendMessages(Some(2))),
    (libc::SYS_kill, Shape::Kill(1)),
    (libc::SYS_tkill, Shape::Kill(1)),
    (libc::SYS_tgkill, Shape::Kill(2)),
    (libc::SYS_rt_sigqueueinfo, Shape::Kill(1)),
    (libc::SYS_rt_tgsigqueueinfo, Shape::Kill(2)),
    (libc::SYS_pidfd_send_signal, Shape::KillDescriptor),
];

#[cfg(target_arch = "x86_64")]
const OLDER_CALLS: &[(c_long, Shape)] = &[
    (libc::SYS_open, Shape::Open(Target(0), 1)),
    (libc::SYS_stat, Shape::Look(Target(0), None)),
    (libc::SYS_lstat, Shape::Look(Target(0), None)),
    (libc::SYS_access, Shape::Look(Target(0), None)),
    (libc::SYS_creat, Shape::Change(Effect::WriteOrCreate, Target(0))),
    (libc::SYS_mkdir, Shape::Change(Create, Entry(0))),
    (libc::SYS_mknod, Shape::Change(Create, Entry(0))),
    (libc::SYS_symlink, Shape::Change(Create, Entry(1))),
    (libc::SYS_rmdir, Shape::RemoveFolder(Entry(0), None)),
    (libc::SYS_unlink, Shape::Change(Remove, Entry(0))),
    (libc::SYS_rename, Shape::Rename(Entry(0), Entry(1), None)),
    (libc::SYS_renameat, Shape::Rename(EntryAt(0), EntryAt(2), None)),
    (libc::SYS_link, Shape::Link(Entry(0), Entry(1))),
    (libc::SYS_chmod, Shape::Change(Attributes, Target(0))),
    (libc::SYS_chown, Shape::Change(Attributes, Target(0))),
    (libc::SYS_lchown, Shape::Change(Attributes, Entry(0))),
    (libc::SYS_utime, Shape::Change(Attributes, Target(0))),
    (libc::SYS_utimes, Shape::Change(Attributes, Target(0))),
    (libc::SYS_futimesat, Shape::Change(Attributes, TargetAt(None))),
];
/// `renameat`, which the libc crate names for only some C libraries.
#[cfg(not(target_arch = "x86_64"))]
const OLDER_CALLS: &[(c_long, Shape)] = &[(38, Shape::Rename(EntryAt(0), EntryAt(2), None))];

/// What to ask about. A namespace of its own keeps a process from signalling any other.
pub(super) fn rules(has_namespaces: bool, watches_reads: bool) -> Vec<(c_long, Rule)> {
    let rule = |&(number, shape): &(c_long, Shape)| match shape {
        Shape::Look(..) if !watches_reads => None,
        Shape::Look(_, Some(flags)) => {
            Some((number, Rule::AskUnlessAny(flags, libc::AT_EMPTY_PATH as u32)))
        }
        Shape::Open(..) if watches_reads => Some((number, Rule::Ask)),
        Shape::Open(_, flags) => Some((number, Rule::AskIfAny(flags, WRITING as u32))),
        Shape::Send(address) => Some((number, Rule::AskIfAny(address + 1, u32::MAX))),
        Shape::Kill(_) | Shape::KillDescriptor if has_namespaces => None,
        Shape::Kill(signal) => Some((number, Rule::AskIfAny(signal, u32::MAX))),
        _ => Some((number, Rule::Ask)),
    };
    CALLS.iter().chain(OLDER_CALLS).filter_map(rule).collect()
}

/// What a call is, where Landlock alone would let it through.
pub(super) fn beyond_landlock(notice: &Notice) -> Option<&'static str> {
    match shape_of(notice)? {
        Shape::Change(Attributes, _) => Some("a change to a file's attributes"),
        Shape::Send(_) | Shape::SendMessages(_) => Some("a connection"),
        _ => None,
    }
}

fn shape_of(notice: &Notice) -> Option<Shape> {
    CALLS.iter().chain(OLDER_CALLS).find(|(number, _)| *number == notice.number).map(|it| it.1)
}

pub(super) fn decode(notice: &Notice) -> io::Result<Call> {
    let args = notice.args;
    let folder = PathBuf::from(format!("/proc/{}", notice.pid));
    let socket = folder.join(format!("fd/{}", args[0] as i32));
    let caller = || Caller::open(&folder, args);
    Ok(match shape_of(notice) {
        None => Call::Harmless,
        Some(Shape::Open(named, flags)) => caller()?.opening(named, args[flags] as i32)?,
        Some(Shape::OpenHow) => {
            let caller = caller()?;
            caller.opening(TargetAt(None), i32::from_ne_bytes(caller.read(args[2])?))?
        }
        Some(Shape::Look(named, _)) => {
            Call::Read(Read { path: caller()?.operand(named)?.path, is_listed: false })
        }
        Some(Shape::Change(effect, named)) => Call::Change(effect, caller()?.operand(named)?),
        Some(Shape::RemoveFolder(named, flags)) => match flags.map(|at| args[at] as i32) {
            Some(0) => Call::Change(Remove, caller()?.operand(named)?),
            _ => Call::RemoveFolder(caller()?.operand(named)?),
        },
        Some(Shape::Rename(from, to, flags)) => {
            let (caller, flags) = (caller()?, flags.map_or(0, |at| args[at] as u32));
            Call::Rename { from: caller.operand(from)?, to: caller.operand(to)?, flags }
        }
        Some(Shape::Link(from, to)) => {
            let caller = caller()?;
            Call::Link { from: caller.operand(from)?, to: caller.operand(to)? }
        }
        Some(Shape::Bind) => Call::Serve(socket, caller()?.address(args[1], args[2] as u32)?),
        Some(Shape::Listen) => Call::Serve(socket, Address::None),
        Some(Shape::Send(at)) => {
            Call::Send(socket, vec![caller()?.address(args[at], args[at + 1] as u32)?])
        }
        Some(Shape::SendMessages(count)) => {
            let (caller, count) = (caller()?, count.map_or(1, |at| args[at].min(MOST_MESSAGES)));
            let address = |index| {
                let header = args[1].wrapping_add(index * size_of::<libc::mmsghdr>() as u64);
                let pointer = u64::from_ne_bytes(caller.read(header)?);
                caller.address(pointer, u32::from_ne_bytes(caller.read(header.wrapping_add(8))?))
            };
            Call::Send(socket, (0..count).map(address).collect::<io::Result<_>>()?)
        }
        Some(Shape::Kill(_)) => Call::Signal(args[0] as i32),
        Some(Shape::KillDescriptor) => {
            let facts = fs::read_to_string(folder.join(format!("fdinfo/{}", args[0] as i32)))?;
            let pid = facts.lines().find_map(|line| line.strip_prefix("Pid:")?.trim().parse().ok());
            pid.filter(|&pid| pid > 0).map_or(Call::Harmless, Call::Signal)
        }
    })
}

struct Caller<'a> {
    /// Its folder in `/proc`.
    folder: &'a Path,
    memory: File,
    args: [u64; 6],
}

impl<'a> Caller<'a> {
    fn open(folder: &'a Path, args: [u64; 6]) -> io::Result<Self> {
        Ok(Self { folder, memory: File::open(folder.join("mem"))?, args })
    }

    fn read<const N: usize>(&self, pointer: u64) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.memory.read_exact_at(&mut bytes, pointer).map(|()| bytes)
    }

    fn opening(&self, named: Named, flags: i32) -> io::Result<Call> {
        let has = |flag| flags & flag == flag;
        let mut operand = self.operand(named)?;
        if flags & WRITING == 0 || has(libc::O_PATH) {
            return Ok(Call::Read(Read { path: operand.path, is_listed: has(libc::O_DIRECTORY) }));
        }
        operand.is_read = has(libc::O_RDWR) && !has(libc::O_TRUNC) && !has(libc::O_EXCL);
        let effect = if has(libc::O_TMPFILE) {
            operand.path.push("(unnamed)");
            Create
        } else if has(libc::O_CREAT | libc::O_EXCL) {
            Create
        } else if has(libc::O_CREAT) {
            Effect::WriteOrCreate
        } else {
            Write
        };
        operand.follows_link = effect != Create && !has(libc::O_NOFOLLOW);
        Ok(Call::Change(effect, operand))
    }

    fn operand(&self, named: Named) -> io::Result<Operand> {
        let args = self.args;
        let (folder, pointer, follows_link) = match named {
            Target(path) => (libc::AT_FDCWD, args[path], true),
            Entry(path) => (libc::AT_FDCWD, args[path], false),
            EntryAt(folder) => (args[folder] as i32, args[folder + 1], false),
            TargetAt(flags) => {
                let stays = |at: usize| args[at] as i32 & libc::AT_SYMLINK_NOFOLLOW != 0;
                (args[0] as i32, args[1], !flags.is_some_and(stays))
            }
            Descriptor => (args[0] as i32, 0, false),
        };
        let mut buffer = [0; LONGEST_PATH];
        // The read ends early where the memory does.
        let length = if pointer == 0 { 0 } else { self.memory.read_at(&mut buffer, pointer)? };
        Ok(Operand {
            path: self.absolute(folder, &buffer[..length])?,
            follows_link,
            is_read: false,
        })
    }

    fn absolute(&self, folder: i32, text: &[u8]) -> io::Result<PathBuf> {
        let path = Path::new(OsStr::from_bytes(text.split(|&it| it == 0).next().unwrap_or(text)));
        if path.is_absolute() {
            return Ok(path.into());
        }
        let start = if folder == libc::AT_FDCWD { "cwd".into() } else { format!("fd/{folder}") };
        let start = fs::read_link(self.folder.join(start))?;
        if is_nameless(&start) {
            return Err(io::ErrorKind::NotFound.into());
        }
        Ok(start.join(path))
    }

    fn address(&self, pointer: u64, length: u32) -> io::Result<Address> {
        let mut bytes = [0; size_of::<libc::sockaddr_storage>()];
        let length = bytes.len().min(length as usize);
        if pointer == 0 || length <= 2 {
            return Ok(Address::None);
        }
        self.memory.read_exact_at(&mut bytes[..length], pointer)?;
        let port = u16::from_be_bytes([bytes[2], bytes[3]]);
        let internet = |ip: IpAddr| Address::Internet(SocketAddr::new(ip.to_canonical(), port));
        Ok(match i32::from(u16::from_ne_bytes([bytes[0], bytes[1]])) {
            libc::AF_INET => internet(std::array::from_fn::<u8, 4, _>(|at| bytes[4 + at]).into()),
            libc::AF_INET6 => internet(std::array::from_fn::<u8, 16, _>(|at| bytes[8 + at]).into()),
            libc::AF_UNIX if bytes[2] == 0 => Address::Abstract(bytes[3..length].into()),
            libc::AF_UNIX => Address::Path(self.absolute(libc::AT_FDCWD, &bytes[2..length])?),
            libc::AF_NETLINK => Address::Netlink,
            libc::AF_UNSPEC | libc::AF_ALG => Address::None,
            _ => Address::Other,
        })
    }
}

/// For what a descriptor's link in `/proc` says: a pipe, say, or a file that was deleted.
pub(super) fn is_nameless(target: &Path) -> bool {
    target.is_relative() || target.as_os_str().as_bytes().ends_with(b" (deleted)")
}
