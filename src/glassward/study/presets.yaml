# What each preset changes from the defaults.
default: {}

quick:
  features: {max_cells: 30000000}
  graph: {bootstraps: 20}
  teacher:
    folds: 2
    max_variables: 24
    hidden: 32
    max_steps: 150
    learning_rate: 0.01
    averaging: 0.95
    attribution_stays: 100
    max_cells: 20000000
  student:
    n_estimators: 150
    max_depth: 5
    learning_rate: 0.08
    colsample_bytree: 0.3
    rho: [0.5]
    beta: [0.3]
    lam: [0.1, 3]
    gamma: [0.05]
    synthetic: 1
  interaction: {members: 2, max_nodes: 32, max_steps: 120, max_rows: 10000, ebm_rounds: 50}
  xgboost: {trials: 3, n_estimators: 300, learning_rate: 0.08}
  evaluation: {bootstraps: 200}
  attribution: {max_rows: 300, draws: 20, replicates: 200, learner: false}

paper:
  features:
    summaries: [last, min, max, mean, slope, missing]
  graph: {max_variables: 12}
  teacher:
    max_variables: 2000
    width: 64
    hidden: 64
    heads: 4
    dropout: 0.1
    max_steps: 1000000000
    max_epochs: 100
    patience: 10
    batch_size: 128
    learning_rate: 0.001
    weight_decay: 0
    averaging: 0
    masking: 0
    early_hours: 0
    forecasting: 0
    tree_share: 0
    calibrate: false
  interaction:
    members: 1
    blocks: 24
    summaries: false
    width: 32
    memory: 32
    dropout: 0.1
    attention: gat
    messages: plain
    max_steps: 1000000000
    epochs: 50
    learning_rate: 0.003
    weight_decay: 0.01
    node_penalty: 0
  student:
    n_estimators: 200
    early_stopping: false
    max_depth: 6
    learning_rate: 0.05
    subsample: 0.8
    colsample_bytree: 0.8
    min_child_weight: 1
    reg_lambda: 1
    max_bin: 256
    rho: [0.25, 0.5, 0.75]
    beta: [0.1, 0.2, 0.3, 0.5, 0.7]
    lam: [0.01, 0.05, 0.1, 0.2]
    gamma: [0.05, 0.1, 0.15, 0.2]
    max_cost: 1
    common_loss: false
    signed: false
    attribution: parents
    graph_share: 0
    synthetic: 0
    search_trees: 200
    calibrate: false
    refit: false
  attribution: {headline: learner, taylor: true}
