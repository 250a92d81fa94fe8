# Forward and reverse GRU 512 on one-hot characters, joined into GRU 1024. See docs/reference/models.md.
# It needs a GPU, or days.
ablation: {enabled: false}
text: {tokenizer: char, max_length: 160}
model: {architecture: bigru, width: 512, one_hot: true, dropout: 0.2, recurrent_dropout: 0.3}
training:
  # One checkpoint an epoch, so training stops after five epochs without gain.
  epochs: 200
  checkpoints: 200
  patience: 5
  optimizer: adam
  adam_rate: 0.001
  warmup: 0.001
  weight_decay: 0
  label_smoothing: 0
export: {precision: float16}
