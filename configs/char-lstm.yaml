# The plain character model: one-hot input, LSTM 256 to LSTM 256. See docs/reference/models.md.
# It needs a GPU, or many hours.
ablation: {enabled: false}
text: {tokenizer: char, max_length: 160}
model: {architecture: lstm, width: 256, one_hot: true, dropout: 0}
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
