//! Has the kernel hold chosen system calls until we have answered them. See seccomp_unotify(2).

#![allow(unsafe_code)]

use std::io;
use std::mem::offset_of;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};

use libc::{c_long, seccomp_data, sock_filter};
use rustix::io::Errno;

/// `AUDIT_ARCH_*` of the two architectures whose calls are known.
const ARCHITECTURE: u32 = if cfg!(target_arch = "aarch64") { 0xC000_00B7 } else { 0xC000_003E };
const SYNC_WAKE_UP: libc::c_ulong = 1;

#[derive(Clone, Copy)]
pub(super) enum Rule {
    Ask,
    /// If that argument has any of these bits.
    AskIfAny(usize, u32),
    AskUnlessAny(usize, u32),
    /// As on a kernel that lacks the call.
    Hide,
}

pub(super) struct Notice {
    id: u64,
    /// Of the calling thread.
    pub pid: u32,
    pub number: c_long,
    pub args: [u64; 6],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Answer {
    Proceed,
    /// We have done the call's work.
    Done,
    Fail(Errno),
}

pub(super) struct Notices(OwnedFd);

/// Holds for this thread and all that it starts.
pub(super) fn install(rules: &[(c_long, Rule)]) -> io::Result<Notices> {
    rustix::thread::set_no_new_privs(true)?;
    let mut code = compile(rules);
    let program = libc::sock_fprog { len: code.len() as u16, filter: code.as_mut_ptr() };
    let attempt = |more: libc::c_ulong| {
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
        // SAFETY: the program outlives the call, and a descriptor that comes back is new.
        unsafe {
            match libc::syscall(
                libc::SYS_seccomp,
                libc::SECCOMP_SET_MODE_FILTER,
                flags | more,
                &raw const program,
            ) {
                -1 => Err(io::Error::last_os_error()),
                descriptor => Ok(OwnedFd::from_raw_fd(descriptor as RawFd)),
            }
        }
    };
    // Before Linux 5.19, a signal can interrupt a call that we are looking at.
    let listener = attempt(libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV).or_else(|_| attempt(0))?;
    // SAFETY: this request takes a number. It only saves time, and is unknown before Linux 6.6.
    unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP) };
    Ok(Notices(listener))
}

fn compile(rules: &[(c_long, Rule)]) -> Vec<sock_filter> {
    let step = |code: u32, k, jt, jf| sock_filter { code: code as u16, jt, jf, k };
    let load =
        |offset: usize| step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, offset as u32, 0, 0);
    let unless = |test, k, skip| step(libc::BPF_JMP | test | libc::BPF_K, k, 0, skip);
    let give = |action| step(libc::BPF_RET | libc::BPF_K, action, 0, 0);
    let (allow, ask) = (give(libc::SECCOMP_RET_ALLOW), give(libc::SECCOMP_RET_USER_NOTIF));
    let by_bits = |argument: usize, bits, any, none| {
        let low_half = offset_of!(seccomp_data, args) + 8 * argument;
        vec![load(low_half), unless(libc::BPF_JSET, bits, 1), any, none]
    };
    let mut code = vec![
        load(offset_of!(seccomp_data, arch)),
        step(libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K, ARCHITECTURE, 1, 0),
        allow,
        load(offset_of!(seccomp_data, nr)),
    ];
    for &(number, rule) in rules {
        let body = match rule {
            Rule::Ask => vec![ask],
            Rule::AskIfAny(argument, bits) => by_bits(argument, bits, ask, allow),
            Rule::AskUnlessAny(argument, bits) => by_bits(argument, bits, allow, ask),
            Rule::Hide => vec![give(libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32)],
        };
        code.push(unless(libc::BPF_JEQ, number as u32, body.len() as u8));
        code.extend(body);
    }
    code.push(allow);
    code
}

impl Notices {
    /// `None` if the caller has died or was interrupted meanwhile.
    pub fn receive(&self) -> Option<Notice> {
        // SAFETY: the structure is plain numbers, which the kernel wants zeroed and then fills.
        let notice = unsafe {
            let mut notice: libc::seccomp_notif = std::mem::zeroed();
            let request = libc::SECCOMP_IOCTL_NOTIF_RECV;
            (libc::ioctl(self.0.as_raw_fd(), request, &raw mut notice) == 0).then_some(notice)?
        };
        let libc::seccomp_notif { id, pid, data, .. } = notice;
        Some(Notice { id, pid, number: data.nr.into(), args: data.args })
    }

    pub fn answer(&self, notice: &Notice, answer: Answer) {
        let (error, flags) = match answer {
            Answer::Proceed => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Answer::Done => (0, 0),
            Answer::Fail(errno) => (-errno.raw_os_error(), 0),
        };
        let mut reply = libc::seccomp_notif_resp { id: notice.id, val: 0, error, flags };
        // SAFETY: the reply outlives the call. That fails only if the caller no longer waits.
        unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw mut reply) };
    }
}

impl AsFd for Notices {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
