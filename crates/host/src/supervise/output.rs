//! Keeps the start and the end of what a process prints, in bounded memory.

use std::collections::VecDeque;

const HEAD: usize = 32 << 10;
const TAIL: usize = 96 << 10;

#[derive(Default)]
pub(super) struct Output {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    pub total: usize,
}

impl Output {
    pub fn push(&mut self, bytes: &[u8]) {
        self.total += bytes.len();
        let (head, tail) = bytes.split_at(bytes.len().min(HEAD - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        self.tail.drain(..self.tail.len().saturating_sub(TAIL));
    }

    pub fn into_text(mut self) -> String {
        let omitted = self.total - self.head.len() - self.tail.len();
        if omitted > 0 {
            self.head.extend(format!("\n[{omitted} bytes left out]\n").bytes());
        }
        self.head.extend(self.tail);
        String::from_utf8_lossy(&self.head).into_owned()
    }
}
