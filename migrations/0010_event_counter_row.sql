INSERT INTO event_counter (id, last_position) VALUES (1, 0) ON DUPLICATE KEY UPDATE id = id;
