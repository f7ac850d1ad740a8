//! What a script has said since the page last asked.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use dps::Message;

/// In one call. The rest are dropped, so that a flood cannot stall the page.
const MOST_MESSAGES: usize = 100;

#[derive(Clone, Default)]
pub struct Inbox {
    messages: Arc<Mutex<Vec<Message>>>,
}

impl Inbox {
    fn messages(&self) -> MutexGuard<'_, Vec<Message>> {
        self.messages.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn push(&self, message: Message) {
        let mut messages = self.messages();
        if messages.len() < MOST_MESSAGES {
            messages.push(message);
        }
    }

    pub fn take(&self) -> Vec<Message> {
        std::mem::take(&mut self.messages())
    }
}
