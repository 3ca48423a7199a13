//! What instrumented code calls: it switches the mutant on, records coverage, and stops runaways.
//!
//! It is a crate of its own, so that the project's edition, lints and `no_std` do not apply to it.
//! The project's own compiler builds it, and that may be an old one.

#![cfg_attr(const_probe, feature(const_eval_select, core_intrinsics))]

mod taps;

use std::cell::Cell;
use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::io::AsRawFd;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU64};
use std::time::{Duration, Instant};

pub use taps::{left, right, truth};

const STATE_VARIABLE: &str = "INCISOR_SHARED_STATE";
/// Where code that finds no shared state, as in a build script, says what it reached.
const STRAYS: Option<&str> = option_env!("INCISOR_STRAYS");
/// Code past its hit limit may be slow rather than endless, so it gets this long to finish.
const RUNAWAY_GRACE: Duration = Duration::from_millis(400);
const HITS_BETWEEN_CLOCK_READS: u64 = 64;
const READ_AND_WRITE: i32 = 3;
const SHARED: i32 = 1;

extern "C" {
    fn mmap(at: *mut u8, size: usize, access: i32, flags: i32, file: i32, offset: isize)
        -> *mut u8;
    fn getsid(process: i32) -> i32;
    fn _exit(code: i32) -> !;
}

/// A file that incisor and all the processes of a trial share.
#[repr(C)]
#[derive(Default)]
struct SharedState {
    /// The active switch plus one.
    active: AtomicU64,
    /// Zero for none.
    hit_limit: AtomicU64,
    record: AtomicU64,
    hits: AtomicU64,
    reached: AtomicU64,
    runaway: AtomicU64,
}

struct Trial {
    state: &'static SharedState,
    log: PathBuf,
    began: Instant,
    /// Microseconds from `began` to the hit limit.
    over_limit_at: AtomicU64,
}

static TRIAL: AtomicPtr<Trial> = AtomicPtr::new(null_mut());

// Neither has a destructor, so they work in allocators and in other destructors.
thread_local! {
    /// The project's allocator may be instrumented, and must not call back into our own work.
    static BUSY: Cell<bool> = const { Cell::new(false) };
    static LOGGED: Cell<*mut HashSet<u32>> = const { Cell::new(null_mut()) };
}

#[cfg(not(const_probe))]
pub use at_run_time as pick;

#[cfg(const_probe)]
pub const fn pick(switches: &[u32]) -> usize {
    // SAFETY: with no mutant on, both give 0 whenever they return.
    unsafe { std::intrinsics::const_eval_select((switches,), at_compile_time, at_run_time) }
}

/// No trial could switch what the compiler evaluates, so the build fails and names the switch.
#[cfg(const_probe)]
const fn at_compile_time(switches: &[u32]) -> usize {
    if switches.is_empty() {
        return 0;
    }
    let mut text = *b"incisor evaluated switch 0000000000";
    let (mut rest, mut at) = (switches[0], text.len());
    while rest > 0 {
        at -= 1;
        text[at] += (rest % 10) as u8;
        rest /= 10;
    }
    // SAFETY: it is ASCII.
    panic!("{}", unsafe { std::str::from_utf8_unchecked(&text) })
}

/// The position of the active switch, counted from 1, or else 0.
pub fn at_run_time(switches: &[u32]) -> usize {
    let trial = match current_trial() {
        Some(trial) => trial,
        None => return 0,
    };
    let state = trial.state;
    let (hits, limit) = (state.hits.fetch_add(1, Relaxed), state.hit_limit.load(Relaxed));
    if limit != 0 && hits > limit && hits % HITS_BETWEEN_CLOCK_READS == 0 {
        trial.stop_if_runaway();
    }
    if state.record.load(Relaxed) != 0 {
        unless_busy(|| trial.record(switches));
    }
    let active = state.active.load(Relaxed);
    match switches.iter().position(|&switch| u64::from(switch) + 1 == active) {
        Some(at) => {
            state.reached.store(1, Relaxed);
            at + 1
        }
        None => 0,
    }
}

fn unless_busy(work: impl FnOnce()) {
    if !BUSY.with(|busy| busy.replace(true)) {
        work();
        BUSY.with(|busy| busy.set(false));
    }
}

fn current_trial() -> Option<&'static Trial> {
    if TRIAL.load(Acquire).is_null() {
        // Threads that race here map the same shared state, so either result will do.
        unless_busy(|| TRIAL.store(Box::into_raw(Box::new(Trial::join())), Release));
    }
    // SAFETY: null, or a box that is never freed.
    unsafe { TRIAL.load(Acquire).as_ref() }
}

impl Trial {
    fn join() -> Self {
        let found = board_path().and_then(|path| Some((map(&path)?, path.with_extension("log"))));
        let (state, log) = found.unwrap_or_else(|| {
            let own = SharedState { record: AtomicU64::new(1), ..SharedState::default() };
            (Box::leak(Box::new(own)), STRAYS.unwrap_or_default().into())
        });
        Self { state, log, began: Instant::now(), over_limit_at: AtomicU64::new(0) }
    }

    /// Logs the thread's new switches, one a line.
    fn record(&self, switches: &[u32]) {
        let logged = LOGGED.with(|logged| {
            if logged.get().is_null() {
                logged.set(Box::into_raw(Box::default()));
            }
            // SAFETY: a box that is never freed, and that only this thread uses, one call at a time.
            unsafe { &mut *logged.get() }
        });
        if switches.first().map_or(false, |&first| logged.insert(first)) {
            self.append(&switches.iter().map(|switch| format!("{}\n", switch)).collect::<String>());
        }
    }

    /// Appends the thread's name, which is the test's, and then the lines.
    fn append(&self, lines: &str) {
        let entry = format!("@{}\n{}", std::thread::current().name().unwrap_or_default(), lines);
        let log = OpenOptions::new().create(true).append(true).open(&self.log);
        if log.and_then(|mut log| log.write_all(entry.as_bytes())).is_err() {
            // Going on would report code that ran as never reached.
            std::process::abort();
        }
    }

    fn stop_if_runaway(&self) {
        let now = self.began.elapsed().as_micros() as u64 + 1;
        let since = self.over_limit_at.compare_exchange(0, now, Relaxed, Relaxed).err();
        if now.saturating_sub(since.unwrap_or(now)) > RUNAWAY_GRACE.as_micros() as u64 {
            self.state.runaway.store(1, Relaxed);
            // SAFETY: it takes no pointers. A panic could be caught, or be what the test expects.
            unsafe { _exit(1) }
        }
    }
}

/// A process whose environment was cleared asks the leader of its session, which incisor started.
fn board_path() -> Option<PathBuf> {
    let inherited = || {
        // SAFETY: it takes no pointers.
        let all = fs::read(format!("/proc/{}/environ", unsafe { getsid(0) })).ok()?;
        let prefix = format!("{}=", STATE_VARIABLE);
        let value =
            all.split(|&byte| byte == 0).find_map(|it| it.strip_prefix(prefix.as_bytes()))?;
        Some(OsString::from_vec(value.to_vec()))
    };
    std::env::var_os(STATE_VARIABLE).or_else(inherited).map(PathBuf::from)
}

fn map(path: &Path) -> Option<&'static SharedState> {
    let file = OpenOptions::new().read(true).write(true).open(path).ok()?;
    let size = std::mem::size_of::<SharedState>();
    // SAFETY: the file holds just that and never shrinks, and any bits are a valid value.
    unsafe {
        let at = mmap(null_mut(), size, READ_AND_WRITE, SHARED, file.as_raw_fd(), 0);
        if at as isize == -1 {
            None
        } else {
            Some(&*(at as *const SharedState))
        }
    }
}
