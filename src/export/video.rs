//! MP4 and WebM, through ffmpeg.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::{ChildStderr, Command, Stdio};

use super::plan::{Container, Plan};
use crate::output::picture::Pictures;
use crate::output::staged::Staged;
use crate::output::{Failure, Result};

fn missing(cause: io::Error) -> Failure {
    Failure::Other(format!(
        ".mp4 and .webm need ffmpeg, which cannot be run ({}); install it, or use .gif or .apng",
        cause.kind()
    ))
}

pub fn check_ffmpeg() -> Result<()> {
    Command::new("ffmpeg").arg("-version").stdin(Stdio::null()).output().map(drop).map_err(missing)
}

pub fn encode(plan: &Plan, staged: &Staged, pictures: &mut Pictures) -> Result<()> {
    let input = format!(
        "-f rawvideo -pix_fmt rgba -s {}x{} -r {} -i pipe:0",
        plan.format.width, plan.format.height, plan.fps
    );
    // Converted and tagged alike, or players would each guess at the colours. From version 7.1,
    // ffmpeg takes the tags from the frames, and not from its options.
    let colors = "-vf scale=out_color_matrix=bt709:flags=accurate_rnd,\
        setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1 \
        -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1";
    let codec = match (&plan.container, plan.format.transparent) {
        (Container::Mp4, _) => "-c:v libx264 -crf 16 -pix_fmt yuv420p -movflags +faststart -f mp4",
        (_, false) => {
            "-c:v libvpx-vp9 -crf 22 -b:v 0 -row-mt 1 -cpu-used 4 -pix_fmt yuv420p -f webm"
        }
        (_, true) => {
            "-c:v libvpx-vp9 -crf 22 -b:v 0 -row-mt 1 -cpu-used 4 -pix_fmt yuva420p -auto-alt-ref 0 -f webm"
        }
    };
    // With the protocol spelt out, nothing in the name can be read as one.
    let output = OsString::from_iter(["file:".as_ref(), staged.path().as_os_str()]);
    let mut ffmpeg = Command::new("ffmpeg")
        .args(["-v error -y", &input, colors, codec].iter().flat_map(|options| options.split(' ')))
        .arg(output)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(missing)?;
    let errors = ffmpeg.stderr.take();
    let log = std::thread::spawn(|| read_log(errors));

    let mut pipe = ffmpeg.stdin.take();
    let mut is_whole = true;
    for picture in pictures {
        // It must be gone before its file is deleted, or it could make the file again.
        let picture = picture.inspect_err(|_| _ = ffmpeg.kill().and_then(|()| ffmpeg.wait()))?;
        is_whole = pipe.as_mut().is_some_and(|pipe| pipe.write_all(&picture.0).is_ok());
        if !is_whole {
            break;
        }
    }
    drop(pipe);
    let status = ffmpeg.wait().map_err(|cause| staged.failed(cause))?;
    let said = log.join().unwrap_or_default();
    // Some versions end with status 0 when the disk fills as they finish.
    if status.success() && is_whole && !said.contains("Error") {
        Ok(())
    } else {
        Err(staged.failed(format!("ffmpeg failed ({status}) {said}").trim_end()))
    }
}

/// The start of what ffmpeg says. The rest is read too, or the pipe would fill and stall it. A file
/// would not do, as a full disk is among the things that it must be able to say.
fn read_log(pipe: Option<ChildStderr>) -> String {
    let mut start = Vec::new();
    if let Some(mut pipe) = pipe {
        _ = (&mut pipe).take(2000).read_to_end(&mut start);
        _ = io::copy(&mut pipe, &mut io::sink());
    }
    String::from_utf8_lossy(&start).into()
}
