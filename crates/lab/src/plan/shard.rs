//! Deals a plan's mutants out to shards.

use std::fs;

use incisor_model::{Fingerprint, Shard, Share};
use incisor_syntax::Language;

use super::Plan;
use incisor_project::CONFIG_FILE;

impl Plan {
    /// Neighbours cost about the same, so dealing them in turn balances time as well as number.
    pub(super) fn keep_share(&mut self, shard: Shard, listed: &[String]) {
        let mut share = Share { shard, plan: self.digest(listed), total: 0, positions: Vec::new() };
        let mut dealt = [0, 0];
        for file in &mut self.files {
            file.mutants.retain(|mutant| {
                let is_free = mutant.mutation.ignored.is_some() || mutant.is_invalid();
                let turn = &mut dealt[usize::from(is_free)];
                let is_ours = *turn % shard.count + 1 == shard.index;
                share.positions.extend(is_ours.then_some(share.total));
                *turn += 1;
                share.total += 1;
                is_ours
            });
        }
        self.files.retain(|file| !file.mutants.is_empty());
        self.share = Some(share);
    }

    /// Of code and config only, as shards leave their logs and reports in a shared checkout.
    fn digest(&self, listed: &[String]) -> String {
        let mut digest = blake3::Hasher::new();
        for path in listed.iter().filter(|it| Language::of(it).is_some() || *it == CONFIG_FILE) {
            let bytes = fs::read(self.root.join(path)).unwrap_or_default();
            let text = Fingerprint::of(&incisor_model::source_text(&bytes));
            digest.update(format!("{path:?}{text:?}").as_bytes());
        }
        for mutant in self.files.iter().flat_map(|file| &file.mutants) {
            digest.update(format!("{:?}{:?}", mutant.id, mutant.location).as_bytes());
        }
        digest.finalize().to_hex()[..32].to_owned()
    }
}
