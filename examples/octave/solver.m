function solver(folder)
% An external algorithm for Octave and MATLAB: fill the gaps from a truncated higher-order SVD, again
% and again.
%
%   lacuna run ts1-table1 --external 'mine=examples/octave/launch octave examples/octave/solver.m'
  problem = jsondecode(fileread(fullfile(folder, 'problem.json')));
  data = load(fullfile(folder, 'observed.mat'));
  observed = data.observed;
  known = ~isnan(observed);
  ranks = field_or(problem, 'rank', field_or(problem, 'rank_bound', 5)) .* ones(numel(problem.shape), 1);
  step = field_or(problem.parameters, 'step', 1.5);
  tolerance = field_or(problem.parameters, 'tolerance', 1e-6);

  rng(problem.seed);
  bases = arrayfun(@(rows, rank) randn(rows, rank), problem.shape, ranks, 'UniformOutput', false);
  estimate = zeros(size(observed));
  result = struct('seconds', 0, 'stop_reason', 'iteration-limit', 'checkpoints', {{}});
  for iteration = 1:problem.max_iterations
    start = tic;
    previous = estimate;
    estimate(known) = estimate(known) + step * (observed(known) - estimate(known));
    [estimate, bases] = truncate(estimate, bases);
    converged = norm(estimate(:) - previous(:)) < tolerance * norm(estimate(:));
    result.seconds = result.seconds + toc(start);
    % Optional, and off the clock: points for the convergence curves.
    if problem.trace && (iteration < 10 || mod(iteration, 10) == 0)
      name = sprintf('checkpoint-%d.mat', iteration);
      save(fullfile(folder, name), 'estimate', '-v6');
      result.checkpoints{end + 1} = struct('file', name, 'iteration', iteration, 'seconds', result.seconds);
    end
    if converged
      result.stop_reason = 'converged';
      break
    end
  end

  save(fullfile(folder, 'estimate.mat'), 'estimate', '-v6');
  result.iterations = iteration;
  file = fopen(fullfile(folder, 'result.json'), 'w');
  fprintf(file, '%s', jsonencode(result));
  fclose(file);
end

function [tensor, bases] = truncate(tensor, bases)
% Turns each mode's basis towards its leading singular vectors by one power step, and projects on it.
  order = numel(bases);
  for k = 1:order
    modes = [k, 1:k - 1, k + 1:order];
    moved = permute(tensor, modes);
    unfolding = moved(:, :);
    [bases{k}, ~] = qr(unfolding * (unfolding' * bases{k}), 0);
    tensor = ipermute(reshape(bases{k} * (bases{k}' * unfolding), size(moved)), modes);
  end
end

function value = field_or(fields, name, value)
  if isfield(fields, name)
    value = fields.(name);
  end
end
