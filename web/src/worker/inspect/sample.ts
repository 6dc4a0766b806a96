import * as ht from 'halftensor';

/** A generated file whose tensors each show something different about the narrow types. */
export async function sampleFile(): Promise<File> {
  const tensors = ht.scope(() => {
    const rows = ht.linspace(-3, 3, 256).expandDims(1);
    const columns = ht.linspace(-4.5, 4.5, 384);
    const ripple = (x: number, y: number) => {
      const distance = columns.sub(x).square().add(rows.sub(y).square()).sqrt();
      return distance.mul(6).cos().div(distance.add(1.5));
    };
    const angles = ht
      .arange(0, 128)
      .expandDims(1)
      .div(ht.linspace(0, 5, 64).exp());
    return {
      activations: ripple(-1.6, 0.5)
        .add(ripple(1.8, -0.7))
        .add(ht.randn([256, 384], { seed: 1 }).mul(0.03)),
      'dense.weight': ht.randn([384, 384], { seed: 2 }).mul(0.02),
      'gradients.tiny': ht.randn([256, 256], { seed: 3 }).mul(1e-7),
      // Beyond float16, but not beyond q4_0, so that the whole file can be quantised.
      'logits.outliers': ht
        .randn([128, 192], { seed: 4 })
        .mul(ht.randn([192], { seed: 5 }).mul(4).exp())
        .clip(-5e5, 5e5),
      positions: ht.concat([angles.sin(), angles.cos()], 1),
      token_ids: ht.randint(0, 30000, [32, 48], { seed: 6 }),
    };
  });
  try {
    return new File([await ht.toBlob(tensors)], 'sample.safetensors');
  } finally {
    for (const tensor of Object.values(tensors)) tensor.dispose();
  }
}
