//! The depth and stencil tests.

use crate::descriptor::{
    CompareOp, DepthDescriptor, StencilDescriptor, StencilFaceDescriptor, StencilOp,
};
use crate::error::Result;
use crate::graphics::{Capability, GraphicsDevice};

translated! {
    /// When a new value passes against a stored or reference one.
    CompareFunction => CompareOp {
        /// Always.
        Always => AlwaysPass,
        /// Never.
        Never => NeverPass,
        /// If it is less.
        Less => Less,
        /// If it is less or equal.
        LessEqual => LessEqual,
        /// If it is equal.
        Equal => Equal,
        /// If it is greater or equal.
        GreaterEqual => GreaterEqual,
        /// If it is greater.
        Greater => Greater,
        /// If it differs.
        NotEqual => NotEqual,
    }
}

translated! {
    /// What happens to a stored stencil value.
    StencilOperation => StencilOp {
        /// It stays.
        Keep => Keep,
        /// It becomes 0.
        Zero => Zero,
        /// It becomes the reference.
        Replace => Replace,
        /// Plus 1, wrapping.
        Increment => IncWrap,
        /// Minus 1, wrapping.
        Decrement => DecWrap,
        /// Plus 1, stopping at 255.
        IncrementSaturation => IncClamp,
        /// Minus 1, stopping at 0.
        DecrementSaturation => DecClamp,
        /// Every bit flips.
        Invert => Invert,
    }
}

settings! {
    /// The depth and stencil tests. The default is [`DEFAULT`](Self::DEFAULT).
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[repr(C)]
    DepthStencilState {
        /// Whether depth is tested. Without the test it is not written either.
        depth_buffer_enable, with_depth_buffer_enable: bool;
        /// Whether pixels that pass store their depth.
        depth_buffer_write_enable, with_depth_buffer_write_enable: bool;
        /// Compares the drawn depth with the stored one; `LessEqual` by default.
        depth_buffer_function, with_depth_buffer_function: CompareFunction;
        /// Whether stencil is tested. Needs [`Capability::StencilBuffer`].
        stencil_enable, with_stencil_enable: bool;
        /// Compares the reference with the stored value; `Always` by default.
        stencil_function, with_stencil_function: CompareFunction;
        /// When both tests pass.
        stencil_pass, with_stencil_pass: StencilOperation;
        /// When the stencil test fails.
        stencil_fail, with_stencil_fail: StencilOperation;
        /// When only the depth test fails.
        stencil_depth_buffer_fail, with_stencil_depth_buffer_fail: StencilOperation;
        /// Whether counter-clockwise triangles follow the `counter_clockwise_` settings.
        two_sided_stencil_mode, with_two_sided_stencil_mode: bool;
        /// As `stencil_function`, for counter-clockwise triangles.
        counter_clockwise_stencil_function, with_counter_clockwise_stencil_function: CompareFunction;
        /// As `stencil_pass`, for counter-clockwise triangles.
        counter_clockwise_stencil_pass, with_counter_clockwise_stencil_pass: StencilOperation;
        /// As `stencil_fail`, for counter-clockwise triangles.
        counter_clockwise_stencil_fail, with_counter_clockwise_stencil_fail: StencilOperation;
        /// As `stencil_depth_buffer_fail`, for counter-clockwise triangles.
        counter_clockwise_stencil_depth_buffer_fail,
            with_counter_clockwise_stencil_depth_buffer_fail: StencilOperation;
        /// The bits that are compared.
        stencil_mask, with_stencil_mask: u8;
        /// The bits that are written.
        stencil_write_mask, with_stencil_write_mask: u8;
        /// The value that is compared, and that `Replace` stores.
        reference_stencil, with_reference_stencil: u8;
    }
}

impl DepthStencilState {
    /// Tests and writes depth.
    pub const DEFAULT: Self = Self {
        depth_buffer_enable: true,
        depth_buffer_write_enable: true,
        depth_buffer_function: CompareFunction::LessEqual,
        stencil_enable: false,
        stencil_function: CompareFunction::Always,
        stencil_pass: StencilOperation::Keep,
        stencil_fail: StencilOperation::Keep,
        stencil_depth_buffer_fail: StencilOperation::Keep,
        two_sided_stencil_mode: false,
        counter_clockwise_stencil_function: CompareFunction::Always,
        counter_clockwise_stencil_pass: StencilOperation::Keep,
        counter_clockwise_stencil_fail: StencilOperation::Keep,
        counter_clockwise_stencil_depth_buffer_fail: StencilOperation::Keep,
        stencil_mask: u8::MAX,
        stencil_write_mask: u8::MAX,
        reference_stencil: 0,
    };
    /// Tests depth but does not write it.
    pub const DEPTH_READ: Self = Self::DEFAULT.with_depth_buffer_write_enable(false);
    /// Ignores depth.
    pub const NONE: Self = Self::DEPTH_READ.with_depth_buffer_enable(false);

    /// Every field but the stencil reference, which is no part of a pipeline.
    #[inline(always)]
    pub(crate) fn key(&self) -> u128 {
        u128::from_le_bytes([
            self.depth_buffer_enable.into(),
            self.depth_buffer_write_enable.into(),
            self.depth_buffer_function as u8,
            self.stencil_enable.into(),
            self.stencil_function as u8,
            self.stencil_pass as u8,
            self.stencil_fail as u8,
            self.stencil_depth_buffer_fail as u8,
            self.two_sided_stencil_mode.into(),
            self.counter_clockwise_stencil_function as u8,
            self.counter_clockwise_stencil_pass as u8,
            self.counter_clockwise_stencil_fail as u8,
            self.counter_clockwise_stencil_depth_buffer_fail as u8,
            self.stencil_mask,
            self.stencil_write_mask,
            0,
        ])
    }

    pub(crate) fn check(&self, device: &GraphicsDevice) -> Result<()> {
        if self.stencil_enable { device.require(Capability::StencilBuffer) } else { Ok(()) }
    }

    pub(crate) fn native(&self) -> (DepthDescriptor, StencilDescriptor) {
        let depth = DepthDescriptor {
            test_enabled: self.depth_buffer_enable,
            write_enabled: self.depth_buffer_write_enable,
            compare_op: self.depth_buffer_function.native(),
        };
        let front = StencilFaceDescriptor {
            stencil_fail_op: self.stencil_fail.native(),
            depth_fail_op: self.stencil_depth_buffer_fail.native(),
            depth_pass_op: self.stencil_pass.native(),
            compare_op: self.stencil_function.native(),
            read_mask: self.stencil_mask,
            write_mask: self.stencil_write_mask,
        };
        let back = StencilFaceDescriptor {
            stencil_fail_op: self.counter_clockwise_stencil_fail.native(),
            depth_fail_op: self.counter_clockwise_stencil_depth_buffer_fail.native(),
            depth_pass_op: self.counter_clockwise_stencil_pass.native(),
            compare_op: self.counter_clockwise_stencil_function.native(),
            ..front
        };
        let back = if self.two_sided_stencil_mode { back } else { front };
        (depth, StencilDescriptor { test_enabled: self.stencil_enable, reference: 0, front, back })
    }
}

impl Default for DepthStencilState {
    fn default() -> Self {
        Self::DEFAULT
    }
}
