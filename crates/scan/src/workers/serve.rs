//! What a worker does.

use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use incisor_host::helper::{attend, say};
use incisor_model::Result;

use super::messages::{Order, Report, line};
use super::{ARGUMENT, AVAILABLE};
use crate::client::{Call, Fault, Reply};
use crate::detect::detect;
use crate::{Detector, Settings};

type Catalog = fn(&Path, &Settings) -> Result<Vec<Box<dyn Detector>>>;

/// For the start of `main`. If this process was started as a worker, does that job with the
/// detectors of `catalog` and returns true.
pub fn serve_detectors(catalog: Catalog) -> bool {
    let is_worker = std::env::args_os().skip(1).eq([ARGUMENT]);
    AVAILABLE.store(!is_worker, Ordering::Relaxed);
    if is_worker && let Err(why) = serve(catalog) {
        say(&line(&Report::Failed(why)));
    }
    is_worker
}

fn serve(catalog: Catalog) -> std::result::Result<(), String> {
    let calls = Arc::new(Calls::default());
    let (sender, orders) = mpsc::channel();
    let replies = Arc::clone(&calls);
    attend(move |text| match serde_json::from_str(&text) {
        Ok(Order::Reply(number, reply)) => replies.settle(number, reply),
        Ok(order) => _ = sender.send(order),
        Err(error) => say(&line(&Report::Failed(format!("its orders are unreadable: {error}")))),
    })
    .map_err(|it| it.message)?;

    let (mut all, mut sources) = (Vec::new(), None);
    for order in orders {
        match order {
            Order::Begin(brief) => {
                let calls = Arc::clone(&calls);
                let (root, settings) = brief.unpack(Box::new(move |call| calls.make(call)));
                all = catalog(&root, &settings).map_err(|it| it.message)?;
            }
            Order::Load(loaded) => sources = Some(loaded),
            Order::Run(ids) => {
                let find = |id: &String| all.iter().find(|it| it.about().id == *id).map(|it| &**it);
                let group: Option<Vec<_>> = ids.iter().map(find).collect();
                let (group, sources) =
                    group.zip(sources.as_ref()).ok_or("its definition changed during the run")?;
                say(&line(&Report::Done(detect(&group, sources))));
            }
            Order::Reply(..) => {}
        }
    }
    Ok(())
}

/// Those that the parent has yet to answer.
#[derive(Default)]
struct Calls {
    made: AtomicU64,
    open: Mutex<HashMap<u64, Sender<Reply>>>,
}

impl Calls {
    fn make(&self, call: Call) -> Reply {
        let (number, (sender, reply)) =
            (self.made.fetch_add(1, Ordering::Relaxed), mpsc::channel());
        self.open().insert(number, sender);
        say(&line(&Report::Call(number, call)));
        reply.recv().unwrap_or(Err(Fault::Interrupted))
    }

    fn settle(&self, number: u64, reply: Reply) {
        self.open().remove(&number).map(|sender| sender.send(reply));
    }

    fn open(&self) -> MutexGuard<'_, HashMap<u64, Sender<Reply>>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
