//! Whether an edit reaches a mesh, a texture or a kernel.

use super::literals::Change;
use crate::document::Span;
use crate::study::Study;
use crate::syntax::{Kind, Site, holds};

impl Study {
    /// Whether what has changed goes only into calls that make no asset.
    pub fn spares_assets(&self, change: &Change) -> bool {
        let sites = || self.syntax.sites.iter().enumerate();
        let makes_asset = |(index, site): (usize, &Site), span: &Span| {
            let called = self.syntax.member_called(index, "dps");
            let makes = |name| self.catalog.chapter_of(name) == "Assets" || name.contains("Kernel");
            holds(&site.span, span)
                && called.map_or(site.function.is_none() && !self.is_helper(site), makes)
        };
        let is_argument = |span: &Span| sites().any(|(_, site)| holds(&site.span, span));
        let uses = change.locals.iter().flat_map(|local| &self.syntax.locals[*local].uses);
        let mut reached = change.patches.iter().map(|patch| &patch.span).chain(uses.clone());
        uses.into_iter().all(is_argument)
            && !reached.any(|span| sites().any(|site| makes_asset(site, span)))
    }

    /// Whether it calls a function of this text, or one of Lua's own.
    fn is_helper(&self, site: &Site) -> bool {
        match &self.syntax.unaliased(&site.callee).kind {
            Kind::Index(parts) => matches!(parts[0].kind, Kind::Global(_)),
            other => matches!(other, Kind::Function(_)),
        }
    }
}
