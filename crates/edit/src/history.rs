//! The texts that undo and redo lead to.

use std::collections::VecDeque;

/// Past so many bytes in all, the oldest steps are forgotten.
const MOST_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct History {
    past: VecDeque<Vec<u8>>,
    future: Vec<Vec<u8>>,
    /// A drag is under way, whose later changes are one step with its first.
    is_in_gesture: bool,
}

impl History {
    /// Notes that the text is no longer `before`.
    pub fn record(&mut self, before: Vec<u8>) {
        self.future.clear();
        if std::mem::replace(&mut self.is_in_gesture, true) {
            return;
        }
        self.past.push_back(before);
        while self.past.iter().map(Vec::len).sum::<usize>() > MOST_BYTES {
            self.past.pop_front();
        }
    }

    pub fn end_gesture(&mut self) {
        self.is_in_gesture = false;
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub fn undo(&mut self, now: Vec<u8>) -> Option<Vec<u8>> {
        self.end_gesture();
        self.past.pop_back().inspect(|_| self.future.push(now))
    }

    pub fn redo(&mut self, now: Vec<u8>) -> Option<Vec<u8>> {
        self.end_gesture();
        self.future.pop().inspect(|_| self.past.push_back(now))
    }
}
