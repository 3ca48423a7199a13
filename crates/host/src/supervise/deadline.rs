//! A time limit that a busy machine cannot use up: it moves on while the work waits for a core.

use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use crate::lock;

/// Work whose CPU time cannot be seen must still end, at this many times its limit.
const LONGEST_STRETCH: u32 = 30;

static CORES: LazyLock<u32> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, |it| it.get() as u32));

/// Its clones move with it, so that several processes can share one limit.
#[derive(Debug, Clone)]
pub struct Deadline {
    due: Arc<Mutex<Instant>>,
    latest: Instant,
}

impl Deadline {
    pub fn after(limit: Duration) -> Self {
        let now = Instant::now();
        Self { due: Arc::new(Mutex::new(now + limit)), latest: now + limit * LONGEST_STRETCH }
    }

    pub fn left(&self) -> Duration {
        lock(&self.due).saturating_duration_since(Instant::now())
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.due, &other.due)
    }

    /// Gives back the time between two samples that an idle machine would have saved.
    pub(super) fn allow_for(&self, then: &Usage, now: &Usage) -> Duration {
        let (due, waited) = (&mut *lock(&self.due), now.waited_since(then, *CORES));
        *due = self.latest.min(*due + waited);
        waited
    }
}

/// What some processes have used by one moment.
pub(super) struct Usage {
    pub at: Instant,
    pub resident_bytes: u64,
    pub cpu: Duration,
    /// The threads that are on a core or want one.
    pub runnable: u32,
}

impl Usage {
    fn waited_since(&self, then: &Self, cores: u32) -> Duration {
        let worked = self.cpu.saturating_sub(then.cpu).checked_div(self.runnable.min(cores));
        worked.map_or(Duration::ZERO, |worked| (self.at - then.at).saturating_sub(worked))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn usage(at: Instant, cpu_ms: u64, runnable: u32) -> Usage {
        Usage { at, resident_bytes: 0, cpu: Duration::from_millis(cpu_ms), runnable }
    }

    #[test]
    fn only_time_in_which_a_thread_wanted_a_core_and_had_none_is_given_back() {
        let then = usage(Instant::now(), 1000, 1);
        let later = then.at + Duration::from_millis(100);
        let waited =
            |cpu_ms, runnable| usage(later, cpu_ms, runnable).waited_since(&then, 4).as_millis();
        assert_eq!([waited(1100, 1), waited(1025, 1), waited(1000, 0)], [0, 75, 0]);
        assert_eq!([waited(1100, 2), waited(1400, 9)], [50, 0]);
    }

    #[test]
    fn clones_move_together_and_not_for_ever() {
        let deadline = Deadline::after(Duration::from_secs(100));
        let then = usage(Instant::now(), 0, 1);
        deadline.clone().allow_for(&then, &usage(then.at + Duration::from_secs(9000), 0, 1));
        assert!((2000..=3000).contains(&deadline.left().as_secs()));
    }
}
