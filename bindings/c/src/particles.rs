//! Where an instance's particles are born, and where they are now.

use std::mem::MaybeUninit;

use engine::InstanceId;
use engine::glam::Vec3;

use crate::arguments::{DpsText, DpsVector, array, output};
use crate::instances::with_instance;
use crate::scene::{DpsInstance, DpsScene, State, with_scene};
use crate::status::{DpsStatus, Failure};

const _: () = assert!(
    size_of::<DpsVector>() == size_of::<Vec3>() && align_of::<DpsVector>() == align_of::<Vec3>()
);

/// Has a source that the script has named with dps.Name give birth on your mesh, in place of its shape.
/// The vertices move and turn with the instance. Each three indices are a triangle, which faces the side
/// from which its corners run anticlockwise.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dps_set_mesh(
    scene: DpsScene,
    instance: DpsInstance,
    source: DpsText,
    vertices: *const DpsVector,
    vertex_count: usize,
    indices: *const u32,
    index_count: usize,
) -> DpsStatus {
    with_instance(scene, instance, |mut instance| {
        // SAFETY: the caller has given their count, and the two types are alike.
        let vertices = unsafe { array("vertices", vertices.cast::<Vec3>(), vertex_count)? };
        // SAFETY: the caller has given their count.
        let (triangles, []) = unsafe { array("indices", indices, index_count)? }.as_chunks() else {
            return Err(Failure::invalid(format!(
                "index_count: {index_count} is not a multiple of 3"
            )));
        };
        Ok(instance.set_mesh(source.read("source")?, vertices, triangles)?)
    })
}

/// Gives that mesh as many new vertices. They travel there as time next passes, and with the source's
/// `inherit`, births take the velocity of the surface.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dps_set_vertices(
    scene: DpsScene,
    instance: DpsInstance,
    source: DpsText,
    vertices: *const DpsVector,
    vertex_count: usize,
) -> DpsStatus {
    with_instance(scene, instance, |mut instance| {
        // SAFETY: the caller has given their count, and the two types are alike.
        let vertices = unsafe { array("vertices", vertices.cast::<Vec3>(), vertex_count)? };
        Ok(instance.set_vertices(source.read("source")?, vertices)?)
    })
}

/// Arrays with an entry for each living particle, in the world.
#[repr(C)]
pub struct DpsParticles {
    pub count: usize,
    pub positions: *const DpsVector,
    pub velocities: *const DpsVector,
    /// Four numbers each: sRGB and alpha, with no tint.
    pub colors: *const f32,
    pub sizes: *const f32,
    /// In seconds.
    pub ages: *const f32,
}

/// The particles of the system that the script has named with dps.Name, or with null all of them. They
/// are valid until the next call of this for the scene.
#[unsafe(no_mangle)]
pub extern "C" fn dps_get_particles(
    scene: DpsScene,
    instance: DpsInstance,
    system: DpsText,
    particles: Option<&mut MaybeUninit<DpsParticles>>,
) -> DpsStatus {
    with_scene(scene, |State { scene, slices, .. }| {
        output("particles", particles, || {
            let own = scene.instance(InstanceId::from_bits(instance));
            let own = own.ok_or_else(|| Failure::stale("instance", instance))?;
            own.read_particles(system.read_optional("system")?, slices)?;
            Ok(DpsParticles {
                count: slices.positions.len(),
                positions: slices.positions.as_ptr().cast(),
                velocities: slices.velocities.as_ptr().cast(),
                colors: slices.colors.as_ptr().cast(),
                sizes: slices.sizes.as_ptr(),
                ages: slices.ages.as_ptr(),
            })
        })
    })
}
