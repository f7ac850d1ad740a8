//! How drawing can fail.

use std::error::Error as StdError;

/// Why a frame could not be drawn as it should be.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// The context is older than OpenGL 3.3.
    #[error("OpenGL 3.3 is needed, and this is {0}; update the graphics driver, or install Mesa")]
    Version(String),
    /// A script's shader does not compile. The frame was drawn without it.
    #[error("{0}")]
    Shader(String),
    /// The driver refused something, such as a texture that is too large for it.
    #[error("OpenGL failed: {0}")]
    Driver(String),
}

pub type Result<T> = std::result::Result<T, RenderError>;

pub fn driver(error: impl StdError) -> RenderError {
    RenderError::Driver(error.to_string())
}
