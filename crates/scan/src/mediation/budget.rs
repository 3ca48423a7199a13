//! Bounds the analysis in depth, work and memory.
//!
//! A budget that runs out unwinds the analysis. Half an analysis would take guards that it had not
//! come to for missing, so nothing of it is of use, and no step has to check or pass on the failure.

use std::cell::Cell;
use std::{panic, ptr, thread};

/// Measured on the stack itself, so that no recursion can escape it.
const MOST_STACK: usize = 256 << 20;
/// For what runs between two steps. Address space only, until used.
const SPARE_STACK: usize = 64 << 20;
/// Django takes a tenth of these steps and bytes.
const SPARE_STEPS: usize = 20_000_000;
const STEPS_PER_NODE: usize = 1_000;
const MOST_BYTES: usize = 1 << 30;
const SPARE_BYTES: usize = 64 << 20;
const BYTES_PER_NODE: usize = 4 << 10;

pub struct Budget {
    stack_start: usize,
    steps: Cell<usize>,
    bytes: Cell<usize>,
}

/// What ran out, in words for the user.
struct Spent(&'static str);

impl Budget {
    /// Runs `work` with a budget for code of this many nodes, or says why it did not end.
    pub fn run<T: Send>(nodes: usize, work: impl FnOnce(Self) -> T + Send) -> Result<T, String> {
        let budgeted = || {
            let budget = Self {
                stack_start: stack_position(),
                steps: Cell::new(SPARE_STEPS + nodes * STEPS_PER_NODE),
                bytes: Cell::new(MOST_BYTES.min(SPARE_BYTES + nodes * BYTES_PER_NODE)),
            };
            work(budget)
        };
        thread::scope(|scope| {
            let thread = thread::Builder::new().stack_size(MOST_STACK + SPARE_STACK);
            let thread = (thread.spawn_scoped(scope, budgeted))
                .map_err(|error| format!("cannot start the analysis: {error}"))?;
            thread.join().map_err(|cause| match cause.downcast::<Spent>() {
                Ok(spent) => format!("no path was checked, as following the code {}", spent.0),
                Err(cause) => panic::resume_unwind(cause),
            })
        })
    }

    pub fn spend(&self, steps: usize) {
        if self.stack_start.abs_diff(stack_position()) > MOST_STACK {
            give_up("went too deep");
        }
        take(&self.steps, steps, "took too many steps");
    }

    /// For something of type `T` with so many ids or guards in it. Nothing is ever given back.
    pub fn keep<T>(&self, items: usize) {
        self.spend(1 + items);
        take(&self.bytes, size_of::<T>() + items * size_of::<u32>(), "took too much memory");
    }
}

fn take(left: &Cell<usize>, amount: usize, why: &'static str) {
    left.set(left.get().checked_sub(amount).unwrap_or_else(|| give_up(why)));
}

/// Unlike a panic, this prints nothing.
fn give_up(why: &'static str) -> ! {
    panic::resume_unwind(Box::new(Spent(why)))
}

fn stack_position() -> usize {
    let marker = 0u8;
    ptr::from_ref(std::hint::black_box(&marker)).addr()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn descend(budget: &Budget, levels: usize) -> usize {
        let room = std::hint::black_box([0u8; 4096]);
        budget.spend(0);
        if levels == 0 { 0 } else { descend(budget, levels - 1) + usize::from(room[0]) }
    }

    #[test]
    fn each_kind_of_excess_ends_the_work_with_its_reason() {
        let why = |work: fn(&Budget)| Budget::run(0, |budget| work(&budget)).unwrap_err();
        assert!(why(|it| _ = descend(it, usize::MAX)).ends_with("too deep"));
        assert!(why(|it| it.spend(SPARE_STEPS + 1)).ends_with("too many steps"));
        assert!(why(|it| it.keep::<[u8; SPARE_BYTES]>(1)).ends_with("too much memory"));
        assert_eq!(Budget::run(0, |budget| descend(&budget, 100)), Ok(0));
    }
}
