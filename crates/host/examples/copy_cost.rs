//! Times each step of guarding and copying the project named on the command line.

use std::path::PathBuf;
use std::time::Instant;

use incisor_host::{Policy, Scratch, Tree};
use incisor_model::Result;

fn timed<T>(step: &str, work: impl FnOnce() -> T) -> T {
    let began = Instant::now();
    let result = work();
    println!("{step:<24}{:>8.1} ms", began.elapsed().as_secs_f64() * 1000.0);
    result
}

fn main() -> Result<()> {
    let project = PathBuf::from(std::env::args_os().nth(1).unwrap_or_else(|| ".".into()));
    let tree = Tree::containing(&project, &[])?;
    timed("tree check", || tree.snapshot())?;
    let scratch = timed("read the tree", || Scratch::create(&tree, &Policy::unconfined().into()))?;
    let (first, second) =
        timed("two copies", || rayon::join(|| scratch.copy(0), || scratch.copy(1)));
    let mut copies = [first?, second?];
    timed("1,000 idle restores", || (0..1000).try_for_each(|_| copies[0].restore().map(drop)))?;
    timed("removal", || drop((copies, scratch)));
    Ok(())
}
