//! Seeded sequences of calls, most of them wrong. Each must be refused or run: neither LLGL nor
//! OpenGL may report an error, and `ci/valgrind` watches for the rest.

use std::collections::BTreeSet;

use BindingType::{Sampler, StorageBuffer, TexelBuffer, Texture};
use ShaderType::*;
use fastrand::Rng;

use crate::conditions::bare;
use crate::rig::*;
use crate::stages::{CUT, ORIGIN};

const CALLS: usize = 34;
const PASS_ON: &str = "layout(location = 0) in float x; out float y; void main() { y = x; gl_Position = vec4(0, 0, 0, 1); }";

struct World<'a> {
    rig: &'a Rig,
    random: Rng,
    buffers: Vec<Buffer>,
    textures: Vec<cna_llgl::llgl::Texture>,
    pipelines: Vec<PipelineState>,
    layout: PipelineLayout,
    heaps: Vec<ResourceHeap>,
    queries: Vec<QueryHeap>,
    commands: Vec<(CommandBuffer, Option<RenderPassEncoder>)>,
    /// Nothing else refers to this buffer, so its arguments stay valid.
    arguments: Buffer,
}

fn pick<'a, T>(random: &mut Rng, items: &'a [T]) -> &'a T {
    &items[random.usize(..items.len())]
}

fn buffer(rig: &Rig, kind: usize) -> Result<Buffer> {
    let floats = stream(0, Format::R32Float, 0);
    let usages = [
        BufferUsage::StreamOutput(floats.clone()),
        BufferUsage::StreamOutput(floats.clone()),
        BufferUsage::StorageVertex(floats),
        BufferUsage::Index(Format::R16UInt),
        BufferUsage::Texel(Format::RGBA8UNorm),
    ];
    rig.buffer(usages[kind].clone(), &[0u8; 32])
}

fn texture(rig: &Rig, kind: usize) -> Result<cna_llgl::llgl::Texture> {
    let shapes = [
        (TextureType::Texture2D, 1),
        (TextureType::Texture2D, 1),
        (TextureType::TextureCubeArray, 12),
    ];
    let mut descriptor = TextureDescriptor::new(shapes[kind].0, Format::RGBA8UNorm, [2, 2, 1]);
    (descriptor.array_layers, descriptor.mip_levels) = (shapes[kind].1, 2);
    rig.create_texture(&descriptor)
}

fn pipeline(rig: &Rig, kind: usize, layout: &PipelineLayout) -> Result<PipelineState> {
    let line = "layout(points) in; layout(line_strip, max_vertices = 2) out; out float y;
        void main() { y = 1; EmitVertex(); EmitVertex(); }";
    let lines = "layout(isolines) in; out float y; void main() { y = 2; gl_Position = vec4(1); }";
    let read = "uniform sampler2D t; uniform samplerBuffer u; void main() { pixel = texture(t, vec2(0)) + texelFetch(u, 0); }";
    let points = topology(PrimitiveTopology::PointList);
    match kind {
        0 => rig.staged(&[(Vertex, PASS_ON)], &["y"], points),
        1 => rig.staged(&[ORIGIN, (Geometry, line)], &["y"], points),
        2 => rig.staged(
            &[ORIGIN, CUT, (TessEvaluation, lines)],
            &["y"],
            topology(PrimitiveTopology::Patches1),
        ),
        3 => rig.cover(read, layout),
        4 => rig.solid(|state| {
            (state.blend.independent_blend_enabled, state.blend.logic_op) = (true, LogicOp::XOR)
        }),
        _ => crate::compute::compute(
            rig,
            "buffer Data { uint n; }; void main() { atomicAdd(n, 1u); }",
            layout,
        ),
    }
}

impl<'a> World<'a> {
    fn new(rig: &'a Rig, seed: u64) -> Result<Self> {
        use QueryType::*;
        let layout =
            rig.create_pipeline_layout(&with(|layout: &mut PipelineLayoutDescriptor| {
                let binding = |(name, kind, slot)| BindingDescriptor::new(name, kind, slot);
                layout.heap_bindings =
                    [("t", Texture, 0), ("t", Sampler, 0), ("u", TexelBuffer, 1)]
                        .map(binding)
                        .to_vec();
                layout.bindings = vec![binding(("Data", StorageBuffer, 2))];
            }))?;
        let kinds =
            [SamplesPassed, StreamOutPrimitivesWritten, StreamOutOverflow, PipelineStatistics];
        let modes = [MODES[0], MODES[1], CommandBufferMode::Secondary];
        let mut world = Self {
            rig,
            random: Rng::with_seed(seed),
            buffers: (0..5).map(|kind| buffer(rig, kind)).collect::<Result<_>>()?,
            textures: (0..3).map(|kind| texture(rig, kind)).collect::<Result<_>>()?,
            pipelines: (0..6).map(|kind| pipeline(rig, kind, &layout)).collect::<Result<_>>()?,
            layout,
            heaps: Vec::new(),
            queries: kinds.map(|kind| rig.create_query_heap(kind, 2).unwrap()).to_vec(),
            commands: modes.map(|mode| (rig.create_command_buffer(mode).unwrap(), None)).into(),
            arguments: rig.buffer(BufferUsage::Indirect, &[0u32; 10])?,
        };
        world.heaps = vec![world.heap()?, world.heap()?];
        Ok(world)
    }

    fn heap(&self) -> Result<ResourceHeap> {
        let set = [
            Resource::from(&self.textures[0]),
            (&self.rig.nearest()?).into(),
            (&self.buffers[4]).into(),
        ];
        self.rig.create_resource_heap(&self.layout, &set.map(ResourceViewDescriptor::new))
    }

    /// Replaces one object, which drops the old one even if others refer to it.
    fn replace(&mut self) -> Result<()> {
        let (rig, n) = (self.rig, self.random.usize(..30));
        match self.random.usize(..20) {
            0 => self.pipelines[n % 6] = pipeline(rig, n % 6, &self.layout)?,
            1..5 => self.heaps[n % 2] = self.heap()?,
            5..9 => {
                self.queries[n % 4] = rig.create_query_heap(self.queries[n % 4].query_type(), 2)?
            }
            9..13 => self.textures[n % 3] = texture(rig, n % 3)?,
            _ => self.buffers[n % 5] = buffer(rig, n % 5)?,
        }
        Ok(())
    }

    fn call(&mut self, which: usize, number: usize) -> Result<()> {
        if number == 0 {
            return self.replace();
        }
        let Self { rig, random, buffers, textures, pipelines, heaps, queries, arguments, .. } =
            self;
        let [small, other] = [0; 2].map(|_| *pick(random, &[0, 0, 0, 1, 1, 2, 4, 7, u32::MAX]));
        let (buffer, texture, query) =
            (pick(random, buffers), pick(random, textures), pick(random, queries));
        let (offset, region) = (small as usize, texture.descriptor().region(other, small));
        let part = TextureSubresource {
            base_array_layer: small,
            num_array_layers: *pick(random, &[1, 6]),
            base_mip_level: 0,
            num_mip_levels: other,
        };
        let (commands, pass) = &self.commands[which];
        match (number, pass) {
            (1, _) => commands.begin(),
            (2, _) => commands.end().and_then(|()| rig.command_queue().submit(commands)),
            (3, None) => {
                let pass = match (which, small) {
                    (2, _) => commands.inherit_render_pass(),
                    (_, 0) => commands.begin_render_pass(&rig.target(&[texture], None)?),
                    (_, 1) => commands.begin_render_pass(&rig.create_render_target(&bare(2, 2))?),
                    _ => commands.begin_render_pass(&rig.swap_chain),
                };
                pass.map(|pass| self.commands[which].1 = Some(pass))
            }
            (3, Some(_)) => {
                self.commands[which].1.take_if(|_| small != 0);
                Ok(())
            }
            (4, _) => commands.execute(&self.commands[2].0),
            (5 | 6, _) => commands.set_pipeline_state(pick(random, pipelines)),
            (7, _) => commands.set_resource_heap(pick(random, heaps), small),
            (8, _) => {
                commands.set_resource(0, &buffers[2]).and_then(|()| commands.dispatch([1; 3]))
            }
            (9, _) => commands.set_vertex_buffer(buffer),
            (10, _) => commands.set_index_buffer(&buffers[3]),
            (11, _) => commands.fill_buffer(buffer, offset..32, other),
            (12, _) => commands.copy_buffer_from_texture(buffer, offset, texture, &region),
            (13, _) => commands.copy_texture_from_buffer(texture, &region, buffer, offset),
            (14, _) => commands.generate_mip_range(texture, small..other),
            (15, _) => commands.begin_query(query, small),
            (16, _) => queries
                .iter()
                .map(|heap| commands.end_query(heap, 0).or(commands.end_query(heap, 1)))
                .reduce(Result::or)
                .unwrap(),
            (17, _) => commands.push_debug_group("group"),
            (18, _) => {
                commands.pop_debug_group().inspect(|()| while commands.pop_debug_group().is_ok() {})
            }
            (19, _) => {
                let mut view = ResourceViewDescriptor::new(texture);
                view.texture_view = random.bool().then(|| TextureViewDescriptor::new(texture));
                if let Some(view) = &mut view.texture_view {
                    (view.texture_type, view.subresource) = (TextureType::Texture2D, part);
                }
                rig.write_resource_heap(pick(random, heaps), other, &[view])
            }
            (20, _) => rig.command_queue().query_pipeline_statistics(query, small).map(drop),
            (21, _) => {
                commands.set_resource(0, &buffers[2])?;
                // SAFETY: arguments of zero run nothing.
                unsafe { commands.dispatch_indirect(arguments, offset) }
            }
            // The rest need a pass, so this is an end of a query that has not begun.
            (_, None) => commands.end_query(query, 2),
            (22, Some(pass)) => pass.draw(0..small, 0..1),
            (23, Some(pass)) => pass.draw_indexed(0..small, 0, 0..1),
            // SAFETY: arguments of zero draw nothing.
            (24, Some(pass)) => unsafe { pass.draw_indirect(arguments, offset, other, 0) },
            // SAFETY: as above.
            (25, Some(pass)) => unsafe { pass.draw_indexed_indirect(arguments, offset, other, 0) },
            (26, Some(pass)) => pass.begin_stream_output(&[buffer]),
            (27, Some(pass)) => pass.end_stream_output(),
            (28, Some(pass)) => pass.draw_stream_output(),
            (29, Some(pass)) => {
                pass.begin_render_condition(query, small, RenderConditionMode::Wait)
            }
            (30, Some(pass)) => pass.end_render_condition(),
            (31, Some(pass)) => pass.clear_attachments(&[AttachmentClear::Color(small, [0.5; 4])]),
            (32, Some(pass)) => {
                pass.set_viewports(&vec![Viewport::new(0.0, 0.5, 2.0, 2.0); small.min(17) as usize])
            }
            (_, Some(pass)) => pass.set_scissors(&vec![
                Scissor { x: 0, y: 1, width: 1, height: 9 };
                small.min(17) as usize
            ]),
        }
    }
}

#[test]
fn random_calls_are_refused_or_run() -> Result<()> {
    let seeds = std::env::var("CNA_LLGL_SEEDS").map_or(3, |text| text.parse().unwrap());
    let _turn = turn();
    let mut accepted = BTreeSet::new();
    for seed in 0..seeds {
        let rig =
            Rig::new(&with(|system: &mut RenderSystemDescriptor| system.debug = seed % 2 == 0), 1)?;
        let mut world = World::new(&rig, seed)?;
        for step in 0..20_000 {
            let (which, number) = (step / 40 % 3, world.random.usize(..CALLS));
            // A deferred buffer can be submitted only while the immediate one is not recording.
            if step % 360 == 40 {
                world.commands[0].1 = None;
                let _ = world.commands[0].0.end();
            }
            match world.call(which, number) {
                Ok(()) => drop(accepted.insert(number)),
                Err(error) => assert_ne!(error.kind(), ErrorKind::Driver, "{error}"),
            }
            let errors: Vec<_> =
                take_log().into_iter().filter(|entry| entry.0 == log::Level::Error).collect();
            assert_eq!(errors, [], "seed {seed}, step {step}, call {number} on buffer {which}");
        }
    }
    assert_eq!(Vec::from_iter(accepted), Vec::from_iter(0..CALLS));
    Ok(())
}
