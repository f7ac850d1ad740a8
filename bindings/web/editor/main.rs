//! The editing layer as a WebAssembly module, with one call that takes JSON and gives JSON.
//! `playground/inspector/model.ts` has the same types.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::sync::Arc;

use dps_edit::{Catalog, Edit, Editor, Refusal, View};
use serde::Deserialize;
use serde_json::{Value, json};

/// The catalog and the trace are JSON, as the engine has written them.
#[derive(Deserialize)]
enum Request {
    Catalog(String),
    Open(String),
    Replace(String),
    Ran { text: String, trace: String },
    Apply(Edit),
    EndGesture,
    Undo,
    Redo,
    Select(usize),
    SelectHandle(f64),
    Inspect,
    Overlay(View),
    Blank,
}

#[derive(Default)]
struct Desk {
    catalog: Arc<Catalog>,
    editor: Option<Editor>,
}

thread_local! {
    static DESK: RefCell<Desk> = RefCell::default();
    static REPLY: RefCell<CString> = RefCell::default();
}

type Answer = Result<Value, Box<dyn std::error::Error>>;

impl Desk {
    fn answer(&mut self, request: Request) -> Answer {
        match request {
            Request::Catalog(catalog) => self.catalog = Arc::new(serde_json::from_str(&catalog)?),
            Request::Blank => return Ok(dps_edit::BLANK.into()),
            Request::Open(text) => {
                self.editor = None;
                self.editor = Some(Editor::open(self.catalog.clone(), text.as_bytes())?);
            }
            other => return edit(self.editor.as_mut().ok_or(Refusal::Stale)?, other),
        }
        Ok(Value::Null)
    }
}

fn edit(editor: &mut Editor, request: Request) -> Answer {
    let selected = editor.selected();
    let mut outcome = Default::default();
    match request {
        Request::Replace(text) => editor.replace(text.as_bytes())?,
        Request::Ran { text, trace } => editor.ran(text.as_bytes(), serde_json::from_str(&trace)?),
        Request::Apply(edit) => outcome = editor.apply(edit)?,
        Request::EndGesture => editor.end_gesture(),
        Request::Undo => editor.undo(),
        Request::Redo => editor.redo(),
        Request::Select(thing) => editor.select(thing),
        Request::SelectHandle(handle) => _ = editor.select_handle(handle),
        Request::Overlay(view) => return Ok(json!(editor.inspector()?.overlay(selected, &view))),
        Request::Inspect => {
            let inspector = editor.inspector()?;
            return Ok(json!({
                "outline": inspector.outline(),
                "sheet": inspector.sheet(selected),
                "marks": inspector.marks(selected),
                "offers": inspector.offers(),
            }));
        }
        Request::Catalog(_) | Request::Open(_) | Request::Blank => {}
    }
    Ok(json!({
        "text": String::from_utf8_lossy(&editor.bytes()),
        "canUndo": editor.can_undo(),
        "canRedo": editor.can_redo(),
        "outcome": outcome,
    }))
}

/// The reply lasts until the next call.
///
/// # Safety
/// `request` is a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn editor_call(request: *const c_char) -> *const c_char {
    // SAFETY: the caller's promise.
    let request = serde_json::from_slice(unsafe { CStr::from_ptr(request) }.to_bytes());
    let reply = match DESK.with_borrow_mut(|desk| desk.answer(request?)) {
        Ok(answer) => json!({ "answer": answer }),
        Err(cause) => json!({ "refusal": cause.to_string() }),
    };
    REPLY.set(CString::new(reply.to_string()).unwrap_or_default());
    REPLY.with_borrow(|reply| reply.as_ptr())
}

fn main() {}
