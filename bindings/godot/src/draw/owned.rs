//! A thing in the `RenderingServer`.

use godot::classes::RenderingServer;
use godot::prelude::*;

pub fn server() -> Gd<RenderingServer> {
    RenderingServer::singleton()
}

/// It is freed when this is dropped.
pub struct Owned(pub Rid);

impl Drop for Owned {
    fn drop(&mut self) {
        server().free_rid(self.0);
    }
}
