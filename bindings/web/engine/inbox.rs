//! What a script has said since the page last asked.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use dps::{Emitted, Message};

/// In one call. The rest are dropped, so that a flood cannot stall the page.
const MOST_MESSAGES: usize = 100;

#[derive(Clone, Default)]
pub struct Inbox {
    messages: Arc<Mutex<Vec<Message>>>,
    /// Those that were taken from an effect before the reply.
    pub events: Vec<Emitted>,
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

    /// Does some work, and drops what the script prints meanwhile. Its warnings are kept.
    pub fn without_prints<R>(&self, work: impl FnOnce() -> R) -> R {
        let mut messages = self.take();
        let result = work();
        let news = self.take().into_iter();
        messages.extend(news.filter(|message| !matches!(message, Message::Print(_))));
        *self.messages() = messages;
        result
    }
}
