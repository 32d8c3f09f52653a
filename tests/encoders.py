"""Speech encoders with random weights, small enough to build in a test."""

import numpy as np

from helpers import SMALL

TINY = SMALL | {"dataset": {"name": "demo", "speakers": 2, "takes": 1}}


def tiny_encoder(folder, family="Wav2Vec2", seed=0):
    import torch
    import transformers

    torch.manual_seed(seed)
    if family == "Whisper":
        sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 8}
        settings = {f"{part}_{name}": size for part in ("encoder", "decoder") for name, size in sizes.items()}
        settings |= {"d_model": 8, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 1, "decoder_start_token_id": 1}
    else:
        settings = {"hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 8}
        settings |= {"conv_dim": [8] * 7, "conv_bias": True, "feat_extract_norm": "layer"}
        settings |= {"num_conv_pos_embeddings": 4, "num_conv_pos_embedding_groups": 2}
    config = getattr(transformers, f"{family}Config")(vocab_size=8, **settings)
    model = getattr(transformers, f"{family}Model")(config).eval()
    model.save_pretrained(folder)
    return model


def write_fixed_weights(folder):
    """For the folder's configuration. The bytes never vary, as a stored model holds their digest."""
    import transformers
    from safetensors.numpy import save_file

    state = transformers.AutoModel.from_config(transformers.AutoConfig.from_pretrained(folder)).state_dict()
    random = np.random.RandomState(0)  # NumPy keeps this generator's stream the same in every release
    weights = {name: random.uniform(-1, 1, tuple(state[name].shape)).astype("<f4") for name in sorted(state)}
    save_file(weights, folder / "model.safetensors", metadata={"format": "pt"})
