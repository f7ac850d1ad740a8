//! What an effect says, on its way to the caller.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use dps_common::budget::MIB;

use crate::base::handle::ModId;
use crate::lua::options::Message;

#[derive(Default)]
struct HeldMessages {
    messages: Vec<(ModId, Message)>,
    bytes: usize,
}

/// Passes messages on, or holds them while a load may still be done again. The effects that a
/// script loads share it.
pub struct MessageSink {
    on_message: Arc<dyn Fn(Message) + Send + Sync>,
    held: Mutex<Option<HeldMessages>>,
}

impl MessageSink {
    pub fn new(on_message: Arc<dyn Fn(Message) + Send + Sync>) -> Arc<Self> {
        Arc::new(Self { on_message, held: Mutex::default() })
    }

    fn held(&self) -> MutexGuard<'_, Option<HeldMessages>> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn hold(&self) {
        *self.held() = Some(HeldMessages::default());
    }

    /// Stops holding, and gives what was held, each with who said it.
    pub fn release(&self) -> Vec<(ModId, Message)> {
        self.held().take().unwrap_or_default().messages
    }

    pub fn say(&self, owner: ModId, message: Message) {
        let mut held = self.held();
        let Some(HeldMessages { messages, bytes }) = &mut *held else {
            drop(held);
            return (self.on_message)(message);
        };
        *bytes += 64 + if let Message::Print(line) = &message { line.len() } else { 0 };
        messages.push((owner, message));
        // A flood is let through, at the price of being heard twice.
        if *bytes > MIB {
            drop(held);
            self.release().into_iter().for_each(|(_, message)| (self.on_message)(message));
        }
    }
}
