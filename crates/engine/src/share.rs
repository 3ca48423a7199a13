//! Gives each item of work to the next worker that is free.

use std::sync::atomic::{AtomicUsize, Ordering};

use incisor_host::each;
use incisor_protocol::Step;

/// Returns the results in the order of the items.
pub(crate) fn share<W: Send, I: Sync, T: Send>(
    workers: &mut [W],
    items: &[I],
    work: impl Fn(&mut W, &I) -> Step<T> + Sync,
) -> Step<Vec<T>> {
    let next = AtomicUsize::new(0);
    let shares = each::<_, _, incisor_protocol::Stop>(workers, |worker| {
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return Ok(done) };
            let result =
                work(worker, item).inspect_err(|_| next.store(items.len(), Ordering::Relaxed));
            done.push((index, result?));
        }
    })?;
    let mut results: Vec<_> = shares.into_iter().flatten().collect();
    results.sort_unstable_by_key(|&(index, _)| index);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use incisor_protocol::Stop;

    use super::*;

    #[test]
    fn results_come_in_the_order_of_the_items_whoever_did_them() {
        // So that each worker does one of each pair.
        let pair = Barrier::new(2);
        let done = share(&mut [(); 2], &[1, 2, 3, 4], |_, item| {
            pair.wait();
            Ok(item * 10)
        });
        assert_eq!(done.unwrap(), [10, 20, 30, 40]);
    }

    #[test]
    fn no_item_is_begun_after_an_error() {
        let mut begun = [Vec::new()];
        let done = share(&mut begun, &[1, 2, 3], |begun, &item| {
            begun.push(item);
            if item == 2 { Err(Stop::Interrupted) } else { Ok(()) }
        });
        assert!(done.is_err() && begun == [[1, 2]]);
    }
}
