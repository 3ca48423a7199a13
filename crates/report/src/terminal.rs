//! Views for a terminal. They carry ANSI styles, which the printer strips where they are unwanted.

mod admission;
mod bench;
mod catchers;
mod cells;
mod diff;
mod floors;
mod gaps;
mod gates;
mod listing;
mod mutant;
mod page;
mod payloads;
mod run;
mod scan;
mod table;
mod timings;

pub use admission::admission;
pub use bench::{bench, inventory, scored};
pub use cells::{cells, harvest};
pub use floors::floors;
pub use gaps::stored_gaps;
pub use gates::gates;
pub use listing::listing;
pub use mutant::mutant;
pub(crate) use page::{clip, one_line};
pub use page::{escape, escape_lines};
pub use payloads::payloads;
pub use run::{Length, run, unstored_run};
pub use scan::{requests, scan};
pub use timings::timings;
