//! Tells whether a server cut a prompt to fit its context, as Ollama does without a word.
//!
//! The only sign is its count of the prompt's tokens, and we lack its tokeniser. So a count that
//! looks wrong is put to a test: with more text, the count of a whole prompt grows.

use super::Prompt;

/// No context is smaller, so a lower count is none: some gateways say 0.
const SMALLEST: u64 = 256;
/// Ollama keeps all of its context, all but one token, or half and a few.
const SLACK: u64 = 4;
const PADDING: &str = "pad ";
const PADDING_TOKENS: u64 = 64;

/// What is known of one model's context.
#[derive(Default)]
pub struct Window {
    /// The count of a prompt that was cut.
    cut_at: Option<u64>,
    /// The highest count of a prompt that passed the test.
    whole_up_to: u64,
    /// The lowest ratio of such a count to [`least_tokens`].
    leanest: Option<f64>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Count {
    Whole,
    Cut,
    Doubtful,
}

impl Window {
    /// The count to which the prompt is sure to be cut, which spares sending it.
    pub fn would_cut(&self, prompt: &Prompt) -> Option<u64> {
        self.cut_at.filter(|&kept| least_tokens(prompt) / 2 > kept)
    }

    pub fn judge(&self, prompt: &Prompt, counted: u64) -> Count {
        let is_near = |step: u64| counted.saturating_add(SLACK) % step <= 2 * SLACK;
        let fills_a_context = is_near(512) || counted >= 2000 - SLACK && is_near(500);
        let usual = self.leanest.map_or(1.0, |leanest| (leanest * 0.9).min(1.0));
        if counted < SMALLEST {
            Count::Whole
        } else if self.cut_at.is_some_and(|kept| kept.abs_diff(counted) <= SLACK) {
            Count::Cut
        } else if ratio(prompt, counted) < usual || fills_a_context && counted > self.whole_up_to {
            Count::Doubtful
        } else {
            Count::Whole
        }
    }

    /// Settles a doubt by the count of the [`padded`] prompt.
    pub fn learn(&mut self, prompt: &Prompt, counted: u64, padded: u64) -> Count {
        if padded.saturating_sub(counted) < PADDING_TOKENS / 3 {
            self.cut_at = Some(counted);
            return Count::Cut;
        }
        self.whole_up_to = self.whole_up_to.max(counted);
        self.leanest = Some(ratio(prompt, counted).min(self.leanest.unwrap_or(f64::MAX)));
        Count::Whole
    }
}

/// At its start, since some servers leave out of the count a start that they have cached.
pub fn padded(prompt: &Prompt) -> Prompt {
    let system = format!("{}\n{}", PADDING.repeat(PADDING_TOKENS as usize), prompt.system);
    Prompt { system, is_repeated: false, ..prompt.clone() }
}

fn ratio(prompt: &Prompt, counted: u64) -> f64 {
    counted as f64 / least_tokens(prompt).max(1) as f64
}

/// An estimate that errs on the low side. Tokenisers do not join letters, digits and punctuation.
fn least_tokens(prompt: &Prompt) -> u64 {
    let kind = |byte: &u8| {
        (byte.is_ascii_whitespace(), byte.is_ascii_digit(), byte.is_ascii_punctuation())
    };
    let text = prompt.joined();
    let runs = text.as_bytes().chunk_by(|one, next| kind(one) == kind(next));
    runs.filter(|run| !run[0].is_ascii_whitespace()).count().min(text.len() * 6 / 25) as u64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::client::Phase;

    fn words(count: usize) -> Prompt {
        let (files, system, schema, is_repeated) = Default::default();
        let user = "word ".repeat(count);
        Prompt { phase: Phase::Generalist, files, system, user, schema, is_repeated }
    }

    #[test]
    fn a_count_is_doubted_if_it_is_too_low_or_the_size_of_a_context() {
        for (sent, counted, wanted) in [
            (20_000, 3333, Count::Doubtful),
            (3500, 4096, Count::Doubtful),
            (3500, 4095, Count::Doubtful),
            (9000, 10_000, Count::Doubtful),
            (3500, 4050, Count::Whole),
            (3500, 0, Count::Whole),
        ] {
            assert_eq!(Window::default().judge(&words(sent), counted), wanted, "{counted}");
        }
    }

    #[test]
    fn what_a_test_has_shown_is_not_tested_again() {
        let mut window = Window::default();
        assert_eq!(window.learn(&words(5000), 4096, 4160), Count::Whole);
        assert_eq!(window.judge(&words(2500), 2048), Count::Whole);
        assert_eq!(window.judge(&words(9000), 4098), Count::Doubtful);
        assert_eq!(window.learn(&words(9000), 4098, 4098), Count::Cut);
        assert_eq!(window.judge(&words(8000), 4098), Count::Cut);
        assert_eq!([8000, 9000].map(|sent| window.would_cut(&words(sent))), [None, Some(4098)]);
    }
}
