"""Loading a speech encoder so that each weight that runs comes from the checkpoint.

transformers fills whatever it does not find with random numbers, and passes over what it does not know.
"""

import re
from pathlib import Path
from typing import Any

import torch
import transformers

from ser_bench.errors import InputError, some

# Weights that play no part in the hidden states.
_UNUSED = re.compile(r"decoder\.|adapter\.|masked_spec_embed$|.*\.k_proj\.bias$")
# The x-vector head has a dense layer of its own that is called `feature_extractor`.
_FRONT_END = re.compile(r"feature_extractor\.(?!weight$|bias$)|feature_projection\.|encoder\.(pos_conv_embed|conv\d)\.")
_BLOCK = re.compile(r"encoder\.layers\.(\d+)\.")


def load_encoder(folder: Path, blocks: int) -> Any:
    """The model without any head, with true weights in its front end and its first `blocks` blocks."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    if (folder / "adapter_config.json").exists():
        raise InputError(
            f"{folder} holds a PEFT adapter. Save the result of merge_and_unload() in a folder of its own."
        )
    model, report = _load(folder, {})
    if _missing(model, report, blocks) and (renaming := _renaming(folder, model, report)):
        del model
        model, report = _load(folder, renaming)
    family = model.config.model_type
    if missing := _missing(model, report, blocks):
        raise InputError(
            f"{folder} does not fit its config.json: {len(missing):,} weights of a {family} encoder are missing "
            f"or have another shape ({some(missing, 2)}), and would be random. Save the model with save_pretrained()."
        )
    if unknown := _unknown(model, report, blocks):
        raise InputError(
            f"{folder} has weights inside its encoder that a {family} model would leave out ({some(unknown, 2)}). "
            "Merge any adapter into the model, and save it with its own config.json."
        )
    return model.eval()


def _load(folder: Path, renaming: dict[str, str]) -> tuple[Any, dict[str, Any]]:
    try:
        return transformers.AutoModel.from_pretrained(
            folder,
            dtype=torch.float32,
            trust_remote_code=False,
            key_mapping=renaming or None,
            ignore_mismatched_sizes=True,  # so that they are reported, and refused above by name
            output_loading_info=True,
        )
    except MemoryError:
        raise
    except Exception as error:  # transformers, torch and safetensors each have their own
        raise InputError(f"The weights in {folder} cannot be read: {error}") from error


def _missing(model: Any, report: dict[str, Any], blocks: int) -> list[str]:
    absent = [*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])]
    # Whisper's last normalisation is never run, nor is a stable-layer-norm model's when blocks are left out.
    stable = getattr(model.config, "do_stable_layer_norm", False)
    idle_norm = model.config.model_type == "whisper" or (stable and blocks < len(model.encoder.layers))
    needed = [key for key in absent if not (idle_norm and key.startswith("encoder.layer_norm."))]
    return sorted(key for key in needed if not _UNUSED.match(key) and _block_of(key) < blocks)


def _unknown(model: Any, report: dict[str, Any], blocks: int) -> list[str]:
    """What the checkpoint has inside the parts that run, such as an adapter's weights, and the model has not."""
    keys = [key.removeprefix(f"{model.base_model_prefix}.") for key in report["unexpected_keys"]]
    inside = [key for key in keys if _FRONT_END.match(key) or 0 <= _block_of(key) < blocks]
    return sorted(key for key in inside if not _UNUSED.match(key))


def _block_of(key: str) -> int:
    block = _BLOCK.match(key)
    return int(block[1]) if block else -1


def _renaming(folder: Path, model: Any, report: dict[str, Any]) -> dict[str, str]:
    """From the names of a bare or wrapped encoder to the model's own. Its first convolution shows the prefix."""
    whisper = model.config.model_type == "whisper"
    first = "conv1.weight" if whisper else "feature_extractor.conv_layers.0.conv.weight"
    prefixes = sorted(key.removesuffix(first) for key in report["unexpected_keys"] if f".{key}".endswith(f".{first}"))
    if len(prefixes) > 1:
        raise InputError(
            f"{folder} holds {len(prefixes)} encoders ({some(prefixes)}). Save the one to use with save_pretrained()."
        )
    return {f"^{re.escape(prefix)}(.+)": r"encoder.\1" if whisper else r"\1" for prefix in prefixes}
