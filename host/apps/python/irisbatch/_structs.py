"""The structs of include/irisbatch/, by their C names. A test holds them to the headers."""

from __future__ import annotations

import ctypes
from ctypes import CFUNCTYPE, POINTER, c_bool, c_char, c_char_p, c_double, c_int, c_size_t
from ctypes import c_uint32 as u32
from ctypes import c_uint64 as u64
from ctypes import c_void_p as address
from typing import TYPE_CHECKING, Any

from ._errors import UsageError

if TYPE_CHECKING:
    from typing_extensions import Self

IRB_SCORE_STEPS = 100000
IRB_OK, IRB_ERROR_MEMORY = 0, 4
IRB_NAME, IRB_LABEL, IRB_SIDE, IRB_SESSION = range(4)


class Struct(ctypes.Structure):
    def update(self, **values: Any) -> Self:
        """Sets the fields whose values are not None."""
        for name, value in values.items():
            if value is None:
                continue
            is_whole = type(getattr(self, name)) is int
            try:
                setattr(self, name, value)
            except TypeError as error:
                raise TypeError(f"{name} cannot be {value!r}") from error
            # ctypes wraps what does not fit, and to the library -1 would mean the default.
            if is_whole and not 0 <= value == getattr(self, name):
                raise UsageError(f"{name} is {value}, which is negative or too large")
        return self


def fields(**types: Any) -> list[tuple[str, Any]]:
    return list(types.items())


doubles = POINTER(c_double)
NoteCallback = CFUNCTYPE(None, address, c_char_p)
Consumer = CFUNCTYPE(c_int, address, address, c_size_t, address)


class irb_error(Struct):
    _fields_ = fields(message=c_char * 1024)


class irb_observer(Struct):
    _fields_ = fields(progress=address, note=NoteCallback, context=address)


class irb_watch(Struct):
    _fields_ = fields(done=u64, total=u64, stop=c_bool)


class irb_run_options(Struct):
    _fields_ = fields(
        device=c_char_p,
        kernel=c_char_p,
        threads=c_int,
        observer=irb_observer,
        memory=u64,
        process=c_int,
        processes=c_int,
    )


class irb_run_info(Struct):
    _fields_ = fields(device=c_char * 256, kernel=c_char * 64, threads=c_int, seconds=c_double)


class irb_shape(Struct):
    _fields_ = fields(planes=c_int, rings=c_int, angles=c_int)


class irb_array_view(Struct):
    _fields_ = fields(
        items=address, kind=c_char, item_bytes=c_size_t, rank=c_int, shape=POINTER(c_size_t)
    )


class irb_load_options(Struct):
    _fields_ = fields(
        format=c_char_p,
        labels=c_char_p,
        eye_pattern=c_char_p,
        naming=c_char_p,
        masks=c_char_p,
        code_suffix=c_char_p,
        mask_suffix=c_char_p,
        scales=c_int,
        trust_input=c_int,
        observer=irb_observer,
        memory=u64,
    )


class irb_synth_options(Struct):
    _fields_ = fields(like=c_char_p, eyes=c_size_t, samples=c_size_t, seed=u64)


class irb_textures(Struct):
    _fields_ = fields(count=c_size_t, height=c_int, width=c_int, pixels=address, masks=address)


class irb_train_options(Struct):
    _fields_ = fields(
        train_eyes=c_int,
        baseline=c_double,
        sigma=c_double,
        shifts=c_int,
        min_bits=c_int,
        rotation=c_int,
    )


class irb_match_options(Struct):
    _fields_ = fields(
        shifts=c_int,
        min_bits=c_int,
        rotation=c_int,
        comparators=POINTER(c_char_p),
        comparator_count=c_size_t,
        model=address,
        typical_bits=c_double,
        same_side=c_bool,
        cross_session=c_bool,
        thresholds=doubles,
        threshold_count=c_size_t,
        pairs=address,
        pair_count=c_size_t,
        top=c_int,
        fpirs=doubles,
        fpir_count=c_size_t,
        audit_length=c_int,
        resamples=c_int,
        seed=u64,
    )


class irb_pair(Struct):
    _fields_ = fields(
        a=u32, b=u32, genuine=c_int, shift=c_int, differing=c_int, valid=c_int, score=c_double
    )


class irb_part_options(Struct):
    _fields_ = fields(
        shard=c_int, shards=c_int, out=c_char_p, checkpoint=c_char_p, checkpoint_seconds=c_double
    )


class irb_part_info(Struct):
    _fields_ = fields(shard=c_int, shards=c_int, pairs=u64, all_pairs=u64, run=irb_run_info)


class irb_ising_options(Struct):
    _fields_ = fields(
        method=c_int,
        fraction=c_double,
        seed_mask=address,
        jv=c_double,
        jh=c_double,
        repeats=c_int,
        snapshots=c_int,
        interval=c_int,
        seed=u64,
        marginals=c_bool,
    )


class irb_ising_settings(Struct):
    _fields_ = fields(
        shape=irb_shape,
        method=c_int,
        from_mask=c_bool,
        seed_bits=c_int,
        fraction=c_double,
        jv=c_double,
        jh=c_double,
        repeats=c_int,
        snapshots=c_int,
        interval=c_int,
        sweeps=u64,
        seed=u64,
    )


class irb_ising_moments(Struct):
    _fields_ = fields(mean=c_double, std=c_double)


class irb_ising_result(Struct):
    _fields_ = fields(
        settings=irb_ising_settings,
        templates=u64,
        reconstructions=u64,
        failed=u64,
        proposals=u64,
        initial=irb_ising_moments,
        reconstructed=irb_ising_moments,
        run=irb_run_info,
    )


class irb_ising_outputs(Struct):
    _fields_ = fields(gallery=c_char_p, pictures=c_char_p)


class irb_ising_batch(Struct):
    _fields_ = fields(
        first=u64,
        count=c_size_t,
        capacity=c_size_t,
        item_bytes=c_size_t,
        seeds=address,
        starts=address,
        codes=address,
        probability=address,
    )


class irb_ising_tally(Struct):
    _fields_ = fields(
        proposals=u64,
        initial=u64 * (IRB_SCORE_STEPS + 2),
        reconstructed=u64 * (IRB_SCORE_STEPS + 2),
    )


class irb_coupling_options(Struct):
    _fields_ = fields(
        ising=irb_ising_options,
        templates=c_size_t,
        jv=doubles,
        jh=doubles,
        jv_count=c_size_t,
        jh_count=c_size_t,
    )


class irb_seeds_options(Struct):
    _fields_ = fields(
        ising=irb_ising_options,
        templates=c_size_t,
        fractions=doubles,
        fraction_count=c_size_t,
        threshold=c_double,
        shifts=c_int,
        search=c_bool,
    )
