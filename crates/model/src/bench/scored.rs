//! How findings that were made elsewhere fare on the cells.

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::{CellVerdict, Origin, note_missing};
use crate::{Gate, Outcome};

#[derive(Debug, Clone, Serialize)]
pub struct Scored {
    pub rows: Vec<ScoredCell>,
    /// Required cells that are missed, or absent from the findings.
    pub missing_required: Vec<String>,
    /// The tool that made the findings says that it failed.
    #[serde(skip)]
    is_unreliable: bool,
}

/// In JSON its verdict is `recall`: 1, 0, or null where the findings say nothing of it.
#[derive(Debug, Clone)]
pub struct ScoredCell {
    pub id: String,
    pub class: String,
    pub origin: Origin,
    pub verdict: CellVerdict,
}

impl Scored {
    pub fn new(rows: Vec<ScoredCell>, required: &[String], is_unreliable: bool) -> Self {
        let missing =
            rows.iter().filter(|it| required.contains(&it.id) && it.verdict != CellVerdict::Caught);
        Self { missing_required: missing.map(|it| it.id.clone()).collect(), rows, is_unreliable }
    }

    pub fn gate(&self) -> Gate {
        let mut gate = Gate { outcome: Outcome::Pass, reasons: Vec::new() };
        note_missing(&mut gate, &self.missing_required);
        if self.is_unreliable {
            gate.note(Outcome::NotMeasured, "the tool says that its run was faulty".into());
        } else if self.rows.iter().all(|it| it.verdict == CellVerdict::NotMeasured) {
            gate.note(Outcome::NotMeasured, "the findings are about no cell".into());
        } else if gate.outcome == Outcome::Pass {
            gate.note(Outcome::Pass, "no required cell was missed".into());
        }
        gate
    }
}

impl Serialize for ScoredCell {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let is_measured = self.verdict != CellVerdict::NotMeasured;
        let mut row = serializer.serialize_struct("row", 3)?;
        row.serialize_field("id", &self.id)?;
        row.serialize_field("class", &self.class)?;
        row.serialize_field(
            "recall",
            &is_measured.then_some(u8::from(self.verdict == CellVerdict::Caught)),
        )?;
        row.end()
    }
}
